"""Commands that read or write voyages with no window."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from chartfusion_gui.cli.options import (
    Inputs,
    Json,
    Method,
    Offset,
    Overwrite,
    ProfileName,
    report,
    warn,
)
from chartfusion_gui.cli.rig_options import (
    NO_RIG,
    Dino,
    RigOptions,
    VesselPictures,
)
from chartfusion_gui.errors import FileError, UserError, blaming
from chartfusion_gui.outputs import new_file, new_folder

_LISTED_MARKS = 12


class RigPlace(StrEnum):
    SHORE = "shore"
    ABOARD = "aboard"


def process(
    paths: Inputs,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where scenes.jsonl and exports go.")],
    export: Annotated[
        list[str] | None,
        typer.Option(metavar="KINDS", help="Also write png, mp4, csv, geojson, gpx, html, or all."),
    ] = None,
    from_s: Annotated[
        float,
        typer.Option(
            "--from", "--at", metavar="S", min=0, help="Where exports start, and the PNG."
        ),
    ] = 0.0,
    to_s: Annotated[
        float | None, typer.Option("--to", metavar="S", min=0, help="Where exports end.")
    ] = None,
    no_scenes: Annotated[bool, typer.Option("--no-scenes", help="Write only the exports.")] = False,
    offset: Offset = 0.0,
    profile: ProfileName = None,
    camera: Annotated[int, typer.Option(min=1, help="Which of the voyage's cameras.")] = 1,
    method: Method = "fusion",
    rig: RigOptions = NO_RIG,
    vessel: VesselPictures = None,
    dino: Dino = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Run the pipeline over a voyage as fast as it can, and write a scene a frame."""
    from chartfusion_gui.cli.exporting import Exporting
    from chartfusion_gui.export.discrepancies import (
        REPORTS_FILE,
        write_discrepancies,
    )
    from chartfusion_gui.export.provenance import Provenance
    from chartfusion_gui.export.scene_file import SCENES_FILE, write_scenes
    from chartfusion_gui.fusion.methods import load_method
    from chartfusion_gui.pipeline.recognising import Interest, Recogniser
    from chartfusion_gui.pipeline.stepping import scenes
    from chartfusion_gui.progress import with_progress

    voyage = rig.open(paths, profile).with_offset(offset)
    model = load_method(method)
    if camera > max(len(voyage.cameras), 1):
        raise FileError(paths[0], f"it has no camera {camera}.")
    warn(voyage.problems)
    exporting = Exporting.checked(export or [], from_s, to_s, voyage)
    files = exporting.files if no_scenes else [SCENES_FILE, REPORTS_FILE, *exporting.files]
    if not files:
        raise UserError("--no-scenes leaves nothing to write. Give --export too.")
    made, count = [new_file(out / file, overwrite) for file in files], 0
    if not no_scenes:
        recogniser = Recogniser(Interest.pictured_in(vessel), dino) if vessel else None
        cameras, fixes = voyage.cameras, len(voyage.log.fix_times_s)
        total = cameras[camera - 1].footage.count_frames() if cameras else fixes
        found = with_progress(scenes(voyage, model, camera - 1, recogniser), "Processing", total)
        count, reports = write_scenes(found, made[0])
        write_discrepancies(reports, out, Provenance.of_voyage(voyage, model))
    exporting.run(voyage, model, camera - 1, out)
    exported = {"exported": [str(out / file) for file in exporting.files]} if export else {}
    report(exported if no_scenes else {"scenes": count, "file": str(made[0]), **exported}, as_json)


def inspect(
    path: Annotated[
        Path, typer.Argument(help="A log, track, chart, video, voyage, bag, calibration or folder.")
    ],
    as_json: Json = False,
) -> None:
    """Say what a file holds, and what is wrong with it."""
    from chartfusion_gui.voyage.inspecting import describe

    found = describe(path)
    if not as_json and len(found.get("items", [])) > _LISTED_MARKS:
        found["items"][_LISTED_MARKS:] = [
            f"and {found['marks'] - _LISTED_MARKS} more; --json lists all"
        ]
    report(found, as_json)


def simulate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the voyage.")],
    nmea: Annotated[
        Path | None, typer.Option(metavar="LOG", help="Follow this log. Needs --chart.")
    ] = None,
    chart: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="The chart to follow it through.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    seconds: Annotated[float, typer.Option(min=0.1, max=7200)] = 60.0,
    start: Annotated[
        float | None,
        typer.Option(min=0, help="Seconds into the log. By default, up to its closest mark."),
    ] = None,
    heading_bias: Annotated[
        float, typer.Option(metavar="DEG", min=-180, max=180, help="Added to the compass.")
    ] = 0.0,
    gps_error: Annotated[
        float, typer.Option(metavar="M", min=0, max=1000, help="Standard deviation on each axis.")
    ] = 2.0,
    buoy_swing: Annotated[
        float, typer.Option(metavar="M", min=0, max=1000, help="Standard deviation on each axis.")
    ] = 4.0,
    boats: Annotated[int, typer.Option(min=0, max=200, help="Other boats.")] = 5,
    size: Annotated[str, typer.Option(metavar="WxH")] = "1280x720",
    fps: Annotated[float, typer.Option(min=0.2, max=60)] = 15,
    quality: Annotated[
        int, typer.Option(min=0, max=45, help="H.264 rate factor: lower is better and larger.")
    ] = 21,
    fair: Annotated[bool, typer.Option("--fair", help="A clear day, whatever the seed.")] = False,
    stereo: Annotated[
        RigPlace | None, typer.Option(help="Film with the stereo paper's rig, as boats cross it.")
    ] = None,
    skew: Annotated[
        float, typer.Option(metavar="S", min=0, max=1, help="The most time between its cameras.")
    ] = 0.0,
    whole_seconds: Annotated[
        bool, typer.Option("--whole-seconds", help="Time its frames only to the second.")
    ] = False,
    rig_drift: Annotated[
        float, typer.Option(metavar="DEG", min=-1, max=1, help="How far its right camera is askew.")
    ] = 0.0,
    false_position: Annotated[
        float, typer.Option(metavar="M", min=0, max=5000, help="One boat's AIS goes this far out.")
    ] = 0.0,
    demo: Annotated[
        bool, typer.Option("--demo", help="Render the built-in demo, and ignore other options.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Render a voyage with its truth, in an invented harbour or along a real log."""
    import numpy as np

    from chartfusion_gui.chart.reader import read_charts
    from chartfusion_gui.sensors.nmea_log import read_log
    from chartfusion_gui.simulation import simulator, story
    from chartfusion_gui.simulation.harbour import invented_passage
    from chartfusion_gui.simulation.instruments import SensorErrors
    from chartfusion_gui.simulation.logged_passage import logged_passage
    from chartfusion_gui.simulation.quay import quay
    from chartfusion_gui.simulation.stereo_voyage import RigPlan, simulate_stereo

    if demo:
        story.write_story(new_folder(out))
        report({"voyage": str(out), "seconds": story.SECONDS}, as_json)
        return
    sides = re.fullmatch(r"(\d+)[x×](\d+)", size.lower())
    if not sides or not all(
        64 <= int(side) <= 3840 and int(side) % 2 == 0 for side in sides.groups()
    ):
        raise UserError(f"--size {size}: give two even numbers from 64 to 3840, such as 1920x1080.")
    if bool(nmea) != bool(chart):
        raise UserError("Give --nmea and --chart together, or neither.")
    if not stereo and (skew or whole_seconds or rig_drift or false_position):
        raise UserError("--skew, --whole-seconds, --rig-drift and --false-position need --stereo.")
    if whole_seconds and fps > 1:
        raise UserError("--whole-seconds needs --fps 1 or less.")
    if nmea and stereo is RigPlace.SHORE:
        raise UserError("A rig on shore follows no log. Give --stereo aboard.")
    rng = np.random.default_rng(seed)
    if nmea and chart:
        ship, marks = read_log([nmea]).instruments.ship, read_charts(chart)
        with blaming(nmea):
            passage = logged_passage(ship, marks, seconds, start, rng)
    else:
        passage = (quay if stereo is RigPlace.SHORE else invented_passage)(seconds, rng)
    errors = SensorErrors(heading_bias, gps_m=gps_error, buoy_swing_m=buoy_swing)
    plan = simulator.Plan(
        seconds, (int(sides[1]), int(sides[2])), fps, boats, fair, quality, errors
    )
    if stereo:
        rig = RigPlan(stereo is RigPlace.SHORE, skew, whole_seconds, rig_drift, false_position)
        simulate_stereo(passage, plan, rig, new_folder(out), rng)
    else:
        simulator.simulate(passage, plan, new_folder(out), rng)
    report({"voyage": str(out), "seconds": seconds, "marks": len(passage.chart.marks)}, as_json)
