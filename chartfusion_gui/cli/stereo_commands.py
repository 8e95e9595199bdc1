"""Commands for stereo rigs."""

import json
import math
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from chartfusion_gui.cli.options import Json, Overwrite, report, warn
from chartfusion_gui.cli.rig_options import Background, RangeMethod, SiteText
from chartfusion_gui.errors import FileError, UserError, blaming
from chartfusion_gui.outputs import new_file


def calibrate(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", help="Pictures of a chessboard: left* and right* for a pair."
        ),
    ],
    board: Annotated[str, typer.Option(metavar="9x6", help="Inner corners, across and down.")],
    square_mm: Annotated[float, typer.Option(min=0.1, max=5000)],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Written as OpenCV YAML.")],
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Calibrate one camera, or a pair."""
    from chartfusion_gui.stereo import chessboard
    from chartfusion_gui.stereo.calibration_files import write_calibration

    corners = re.fullmatch(r"(\d\d?)[x×](\d\d?)", board.lower())
    if not corners or min(map(int, corners.groups())) < 3:
        raise UserError(f"--board {board}: give the inner corners across and down, such as 9x6.")
    new_file(out, overwrite)
    calibration, views = chessboard.calibrate(
        folder, chessboard.Board(int(corners[1]), int(corners[2]), square_mm / 1000)
    )
    write_calibration(calibration, out)
    report(views | calibration.summary(), as_json)


def _box(text: str) -> list[float]:
    try:
        x0, y0, x1, y1 = corners = [float(part) for part in text.split(",")]
        if x0 < x1 and y0 < y1 and math.isfinite(sum(corners)):
            return corners
    except ValueError:
        pass
    raise UserError(
        f"--box {text}: give left, top, right and bottom in pixels, such as 560,170,620,225."
    )


def range_pair(
    left: Path,
    right: Path,
    focal_px: Annotated[float | None, typer.Option(min=1)] = None,
    baseline_m: Annotated[float | None, typer.Option(min=0.001)] = None,
    calibration: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Rectify with this, or with one for each camera."),
    ] = None,
    box: Annotated[
        list[str] | None,
        typer.Option(metavar="X0,Y0,X1,Y1", help="May repeat. By default, the detected vessels."),
    ] = None,
    method: RangeMethod = RangeMethod.CORRELATION,
    background_m: Background = None,
    as_json: Json = False,
) -> None:
    """Range boxes, or the vessels found, in a stereo pair."""
    import cv2
    import numpy as np

    from chartfusion_gui.sensors.video_frames import as_bgra
    from chartfusion_gui.stereo.calibration_files import read_calibrations
    from chartfusion_gui.stereo.correlation import by_correlation
    from chartfusion_gui.stereo.drift import Drift, measure_drift
    from chartfusion_gui.stereo.rectifying import Rectifier
    from chartfusion_gui.stereo.sift import by_sift
    from chartfusion_gui.vision.detections import VESSEL
    from chartfusion_gui.vision.detector import Detector
    from chartfusion_gui.voyage.stills import read_still

    pictures = [as_bgra(read_still(path)) for path in (left, right)]
    given, (height_px, width_px) = [_box(text) for text in box or []], pictures[0].shape[:2]
    if pictures[0].shape != pictures[1].shape:
        raise FileError(right, f"it is not the same size as {left.name}.")
    left_grey, right_grey = (cv2.cvtColor(bgra, cv2.COLOR_BGRA2GRAY) for bgra in pictures)
    rectifier = None
    if calibration and not (focal_px or baseline_m):
        rig = read_calibrations(calibration)
        with blaming(calibration[0]):
            rectifier = Rectifier(rig.raw_pair(), (width_px, height_px))
        left_grey, right_grey = rectifier.left(left_grey), rectifier.right(right_grey)
        focal_px, baseline_m = rectifier.focal_px, rig.baseline_m
    if not (focal_px and baseline_m) or (calibration and not rectifier):
        raise UserError(
            "Give --focal-px and --baseline-m for a rectified pair, or --calibration alone for a "
            "raw one."
        )
    farthest_px = background_m and focal_px * baseline_m / background_m
    drift = measure_drift(left_grey, right_grey, farthest_px=farthest_px) or Drift()
    right_grey, results = drift.rows_undone(right_grey), []
    columns_px = drift.columns_px or 0.0
    warn(
        [f"Drift removed: {drift.median_rows_px:+.2f} px in rows, {columns_px:+.2f} px along them."]
    )
    found = (
        given
        or Detector().everywhere(pictures[0]).of_kind(VESSEL).confident().xyxy.round(1).tolist()
    )
    match = by_sift if method is RangeMethod.SIFT else by_correlation
    for xyxy in found:
        corners = rectifier.box(np.array(xyxy)) if rectifier else np.array(xyxy)
        disparity = match(left_grey, right_grey, corners, min(columns_px, 0) - 3)
        depth = disparity and disparity.less(columns_px).depth_m(focal_px, baseline_m)
        results.append(
            {
                "xyxy": xyxy,
                "depth_m": depth and round(depth[0], 3),
                "sigma_m": depth and round(depth[1], 3),
            }
        )
    lines = [
        f"{r['xyxy']}: "
        + (f"{r['depth_m']:.2f} m ± {r['sigma_m']:.2f}" if r["depth_m"] else "no sure range")
        for r in results
    ]
    print(json.dumps(results) if as_json else "\n".join(lines) or "No vessel was found.")


def verify(
    measured: Annotated[
        Path, typer.Argument(help="A CSV table, or the scenes.jsonl that `process` wrote.")
    ],
    reported: Annotated[
        Path, typer.Argument(help="A CSV table, AIS or NMEA log, GPX track or voyage.")
    ],
    site: SiteText = None,
    vessel: Annotated[
        str | None, typer.Option(metavar="ID", help="Which boat of a scenes.jsonl.")
    ] = None,
    mmsi: Annotated[int | None, typer.Option(min=0, help="Which AIS target of a log.")] = None,
    antenna_m: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=500,
            help="From the GPS antenna to the far end of the hull. By default from AIS, or 10.",
        ),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Unix or ISO 8601.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Unix or ISO 8601.")] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Plot both against time and from above.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Check a vessel's reported track against a measured one."""
    from chartfusion_gui.traffic.track_tables import time_s
    from chartfusion_gui.voyage.sites import parse_site
    from chartfusion_gui.voyage.tracks import compare_files

    if plot:
        new_file(plot, overwrite)
    try:
        span_s = (time_s(since) if since else -math.inf, time_s(until) if until else math.inf)
    except ValueError as error:
        raise UserError("Give --since and --until as Unix seconds or in ISO 8601.") from error
    given = parse_site(site) if site else None
    comparison, frame = compare_files(measured, reported, given, vessel, mmsi, antenna_m, span_s)
    verdict = comparison.verdict()
    if plot:
        from chartfusion_gui.ui import track_plots

        axes = track_plots.RIG_AXES if frame == given else track_plots.EARTH_AXES
        title = f"{measured.name} against {reported.name}: {verdict.verdict}"
        track_plots.save_plots(comparison, title, axes, plot)
    report(asdict(verdict), as_json)
