"""A method as an entry to the ATON challenge."""

import shutil
from pathlib import Path

from chartfusion_gui.datasets.aton import Camera
from chartfusion_gui.datasets.camera_fit import read_with_camera
from chartfusion_gui.fusion import methods
from chartfusion_gui.outputs import new_folder
from chartfusion_gui.settings import storage

ENTRY_FILE = "entry.json"
# The organisers copy the two functions and nothing else, so each stands alone.
_SCRIPT = '''"""An entry to the ATON vision-to-chart challenge. It needs chartfusion-gui[train]."""


def get_model():
    from pathlib import Path

    from chartfusion_gui.training.challenge_model import ChallengeModel

    return ChallengeModel(Path({folder!r}))


def input_collate_fn(img, queries, queries_mask, imu_data):
    return {{"images": img, "queries": queries, "masks": queries_mask, "imu_rows": imu_data}}
'''


class Entry(storage.Stored):
    format_version: int = 1
    method: str
    camera: Camera


def write_submission(method: str, data: Path, out: Path) -> Path:
    """Returns the script, which names `out` by its whole path."""
    name, folder = methods.locate(method)
    methods.assembled(name, folder)
    camera = read_with_camera(data)[0].camera
    assert camera
    new_folder(out)
    for network in folder.glob("*.onnx"):
        shutil.copyfile(network, out / network.name)
    storage.save(out / ENTRY_FILE, Entry(method=name, camera=camera))
    script = out / "submission.py"
    script.write_text(_SCRIPT.format(folder=str(out.resolve())), "utf-8")
    return script
