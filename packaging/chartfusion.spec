# PyInstaller's recipe for all three systems. Run it with `python3 packaging/bootstrap.py bundle`.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

ROOT = Path(SPECPATH).parent
ICON = str(ROOT / "build" / "chartfusion.png")
EXTRAS = ["rapidocr", "rosbags", "timm", "torch", "torchvision", "transformers"]

analysis = Analysis(
    [str(ROOT / "chartfusion_gui" / "__main__.py")],
    pathex=[str(ROOT)],
    datas=[
        *((str(ROOT / name), f"chartfusion_gui/{name}") for name in ("models", "resources")),
        *collect_data_files("pygeomag"),
        *collect_data_files("pyogrio", excludes=["tests"]),
        # It holds each package's licence too.
        *copy_metadata("chartfusion-gui", recursive=True),
    ],
    # These are imported by name, or from compiled code.
    hiddenimports=[
        "_cffi_backend",
        *collect_submodules("pygeomag"),
        *collect_submodules("pyogrio", lambda name: ".tests" not in name),
        *collect_submodules("serial.urlhandler"),
    ],
    excludes=[*EXTRAS, "tkinter"],
)
scripts = PYZ(analysis.pure), analysis.scripts
programs = [EXE(*scripts, exclude_binaries=True, name="chartfusion", icon=ICON)]
if sys.platform != "linux":
    # For a double click, with no terminal behind it.
    programs.append(
        EXE(*scripts, exclude_binaries=True, name="ChartFusion Window", icon=ICON, console=False)
    )
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="ChartFusion")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="ChartFusion.app",
        icon=ICON,
        bundle_identifier="chartfusion",
        info_plist={
            "CFBundleExecutable": "ChartFusion Window",
            "NSCameraUsageDescription": "ChartFusion names the buoys that a camera sees.",
            "NSHighResolutionCapable": True,
        },
    )
