"""Takes frames from a voyage into a set, with the model's confident tracks as suggestions."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import cv2
import numpy as np

from chartfusion_gui.chart.geojson import write_geojson
from chartfusion_gui.datasets.aton import Camera
from chartfusion_gui.errors import UserError
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.labelling.sheet import Sheet, SheetBox
from chartfusion_gui.labelling.store import Store
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.pipeline.stepping import scenes
from chartfusion_gui.progress import tell, with_progress
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.voyage.voyage import Voyage

# A track is confident once its mark has been seen for this long without a break.
CONFIDENT_AFTER_S = 2.0
_CHART_MARGIN_M = 3000.0

# Adds boxes to the blank sheets of one voyage.
Labeller = Callable[[Sequence[Sheet]], Iterable[Sheet]]


def voyage_name(voyage: Voyage) -> str:
    """Fit for file names, and different for two recordings that share a title."""
    title = re.sub(r"[^a-z0-9]+", "-", voyage.title.casefold()).strip("-")[:40]
    size_bytes = voyage.cameras[0].footage.clips[0].path.stat().st_size
    return f"{title or 'voyage'}-{size_bytes % 0x10000:04x}"


def add_voyage(store: Store, voyage: Voyage, every_s: float, labeller: Labeller) -> None:
    """Frames that the set already has are left as they are."""
    if not voyage.cameras:
        raise UserError(f"{voyage.title} has no video to label.")
    name, situation = voyage_name(voyage), Situation.of(voyage)
    if store.chart(name).exists():
        tell(f"The set has {voyage.title} already. Its frames are left as they are.")
        return
    stems, blanks = [], []
    for number, frame in with_progress(_spaced(voyage, every_s), "Taking frames"):
        if sheet := _blank(name, frame, situation):
            stems.append(f"{name}_{number:06}")
            blanks.append(sheet)
            jpeg = cv2.imencode(".jpg", frame.pixels()[..., :3], (cv2.IMWRITE_JPEG_QUALITY, 95))
            jpeg[1].tofile(store.picture(stems[-1]))
    if not blanks:
        raise UserError(
            f"{voyage.title} has no frame with a position, a true heading and a chart mark ahead."
        )
    for stem, sheet in zip(stems, labeller(blanks), strict=True):
        if not store.draft(stem).exists():
            store.save(stem, sheet)
    lat_deg, lon_deg = np.array([(s.eye.lat_deg, s.eye.lon_deg) for s in blanks]).T
    reach_m = blanks[0].eye.ranges_and_bearings(lat_deg, lon_deg)[0].max() + _CHART_MARGIN_M
    partial = store.chart(name).with_suffix(".partial")
    write_geojson(voyage.chart.around(blanks[0].eye, reach_m), partial)
    partial.replace(store.chart(name))


def _spaced(voyage: Voyage, every_s: float) -> Iterator[tuple[int, Frame]]:
    due_s = -math.inf
    for number, frame in enumerate(voyage.cameras[0].footage.frames(), start=1):
        if frame.time_s >= due_s:
            due_s = frame.time_s + every_s - 0.005
            yield number, frame


def _blank(voyage: str, frame: Frame, situation: Situation) -> Sheet | None:
    outlook = situation.outlook(frame.time_s, frame.size_px)
    if not (outlook.queries and outlook.eye):
        return None
    level = situation.mount.model_copy(update={"yaw_deg": 0, "pitch_deg": 0, "roll_deg": 0})
    return Sheet(
        voyage=voyage,
        mode=situation.mode,
        time_s=frame.time_s,
        size_px=frame.size_px,
        camera=Camera(mount=level, doubt=outlook.queries.doubt),
        attitude=outlook.queries.view.attitude,
        eye=outlook.eye,
        marks=tuple(outlook.queries.marks),
    )


def suggested_by(model: FusionModel, voyage: Voyage) -> Labeller:
    def suggest(blanks: Sequence[Sheet]) -> Iterator[Sheet]:
        wanted = {sheet.time_s for sheet in blanks}
        shown: dict[float, tuple[Scene, dict[Mark, list[float]]]] = {}
        # Each unbroken run of sightings is its first and last time, and grows as the video goes on.
        runs_s: dict[Mark, list[float]] = {}
        frames = voyage.cameras[0].footage.count_frames()
        for scene in with_progress(scenes(voyage, model), "Suggesting", frames):
            seen = [mark.mark for mark in scene.marks if mark.seen]
            runs_s = {mark: runs_s.get(mark, [scene.time_s] * 2) for mark in seen}
            for run_s in runs_s.values():
                run_s[1] = scene.time_s
            if scene.time_s in wanted:
                shown[scene.time_s] = scene, runs_s
        for sheet in blanks:
            scene, runs_s = shown[sheet.time_s]
            confident = {m for m, (a_s, b_s) in runs_s.items() if b_s - a_s >= CONFIDENT_AFTER_S}
            yield _with_suggestions(sheet, scene, confident)

    return suggest


def _with_suggestions(sheet: Sheet, scene: Scene, confident: set[Mark]) -> Sheet:
    rows = {mark: row for row, mark in enumerate(sheet.marks) if mark in confident}
    found = [(m.xyxy, rows.get(m.mark)) for m in scene.marks if m.seen and m.xyxy]
    for xyxy, row in [*found, *((xyxy, None) for xyxy in scene.unnamed_aids)]:
        box = SheetBox(xyxy=xyxy, origin="model-labelled", mark=row, suggested=True)
        sheet = sheet.with_box(box)
    return sheet


def known_from(true_boxes: Callable[[float], Mapping[tuple[float, float], Box | None]]) -> Labeller:
    """For a simulation. Boxes are keyed by charted position, and None for a mark too faint to
    count either way.
    """

    def label(sheet: Sheet) -> Sheet:
        shown, unclear = true_boxes(sheet.time_s), []
        for row, mark in enumerate(sheet.marks):
            if xyxy := shown.get((mark.lat_deg, mark.lon_deg)):
                sheet = sheet.with_box(SheetBox(xyxy=xyxy, origin="simulated", mark=row))
            elif (mark.lat_deg, mark.lon_deg) in shown:
                unclear.append(row)
        return sheet.model_copy(update={"checked": True, "unclear": tuple(unclear)})

    return lambda blanks: map(label, blanks)
