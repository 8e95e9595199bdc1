"""What a simulated voyage really showed. Only the simulator writes it, and only scoring reads
it.
"""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from chartfusion_gui.errors import FileError
from chartfusion_gui.geometry.boxes import Box

TRUTH_FILE = "truth.jsonl"


class TrueObject(BaseModel):
    """`hidden` is the share of the box that is cut off by the frame or covered by something
    nearer.
    """

    xyxy: Box
    range_m: float
    hidden: float


class TrueMark(TrueObject):
    """`lat` and `lon` are the charted position, which identifies the mark. One that is not
    `as_charted` is far from there, or not on the chart at all.
    """

    name: str | None
    lat: float
    lon: float
    as_charted: bool = True


class TrueVessel(TrueObject):
    """Range and bearing are those of the hull's middle. `false_m` is how far out the position is
    that it reports.
    """

    number: int
    bearing_deg: float
    mmsi: int | None = None
    false_m: float = 0.0


class TrueFrame(BaseModel):
    time: float
    heading_deg: float
    marks: list[TrueMark]
    vessels: list[TrueVessel]


def read_truth(voyage: Path) -> list[TrueFrame]:
    path = voyage / TRUTH_FILE
    if not path.is_file():
        raise FileError(
            voyage, f"it has no {TRUTH_FILE}. Only voyages made by `simulate` can be scored."
        )
    try:
        return [
            TrueFrame.model_validate_json(line) for line in path.read_text("utf-8").splitlines()
        ]
    except ValidationError as error:
        raise FileError.invalid(path, error) from error
