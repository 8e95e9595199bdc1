"""Commands that open the window."""

from pathlib import Path
from typing import Annotated

import typer

from chartfusion_gui import bundled
from chartfusion_gui.cli.options import Inputs, Method, Offset, Overwrite, ProfileName, warn
from chartfusion_gui.cli.rig_options import (
    NO_RIG,
    Dino,
    RigOptions,
    VesselPictures,
)
from chartfusion_gui.errors import UserError
from chartfusion_gui.outputs import new_file, new_folder

Screenshot = Annotated[
    Path | None, typer.Option(metavar="FILE.png", help="Save the window as a picture and exit.")
]
Present = Annotated[bool, typer.Option("--present", help="Full screen, with captions.")]
At = Annotated[
    float, typer.Option(metavar="SECONDS", min=0, help="Start this long after the beginning.")
]


def start(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        from chartfusion_gui.ui import launch

        launch.show_start_page()


def demo(
    harbour: Annotated[
        bool,
        typer.Option("--harbour", help="A stereo rig on a quay, and one boat whose AIS is out."),
    ] = False,
    screenshot: Screenshot = None,
    at: At = 0.0,
    present: Present = False,
    overwrite: Overwrite = False,
) -> None:
    """Play a built-in simulated voyage."""
    voyage = bundled.HARBOUR_VOYAGE if harbour else bundled.DEMO_VOYAGE
    open_files([voyage], screenshot, at, present, overwrite=overwrite)


def open_files(
    paths: Inputs,
    screenshot: Screenshot = None,
    at: At = 0.0,
    present: Present = False,
    offset: Offset = 0.0,
    profile: ProfileName = None,
    method: Method = "fusion",
    rig: RigOptions = NO_RIG,
    vessel: VesselPictures = None,
    dino: Dino = None,
    overwrite: Overwrite = False,
) -> None:
    """Replay a voyage, or any mix of videos, logs, tracks and charts."""
    from chartfusion_gui.fusion.methods import load_method
    from chartfusion_gui.pipeline.recognising import Interest
    from chartfusion_gui.ui import launch

    if screenshot:
        new_file(screenshot, overwrite)
    voyage = rig.open(paths, profile).with_offset(offset)
    warn(voyage.problems)
    interest = Interest.pictured_in(vessel) if vessel else None
    launch.show_replay(voyage, load_method(method), at, screenshot, interest, dino, present)


def live(
    camera: Annotated[
        list[str] | None,
        typer.Option(
            metavar="C", help="A device, an rtsp:// or http:// address, or a file. May repeat."
        ),
    ] = None,
    nmea: Annotated[
        list[str] | None,
        typer.Option(
            metavar="N",
            help="A serial port, tcp://host:port, udp://:port or signalk://host:port. May repeat.",
        ),
    ] = None,
    chart: Annotated[list[Path] | None, typer.Option(metavar="F", help="May repeat.")] = None,
    calibration: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="The first camera's, or the stereo pair's."),
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Make this new folder the voyage.")
    ] = None,
    profile: ProfileName = None,
    method: Method = "fusion",
    rig: RigOptions = NO_RIG,
    vessel: VesselPictures = None,
    dino: Dino = None,
) -> None:
    """Go live. With no camera or link given, uses the boat profile that was used last."""
    from chartfusion_gui.chart.reader import read_charts
    from chartfusion_gui.fusion.methods import load_method
    from chartfusion_gui.pipeline.live import LiveSession
    from chartfusion_gui.pipeline.recognising import Interest
    from chartfusion_gui.sensors.camera_sources import check_address
    from chartfusion_gui.settings.profiles import Profile, load_profile, saved_profiles
    from chartfusion_gui.ui import launch

    saved = (
        load_profile(profile)
        if profile
        else None
        if camera or nmea
        else next(iter(saved_profiles()[0]), None)
    )
    if not (saved or camera or nmea):
        raise UserError("Give --camera or --nmea, or run `chartfusion` and choose Set up a boat.")
    for address in camera or []:
        check_address(address)
    chosen = (saved or Profile()).overridden(camera or [], nmea or [], chart or [])
    chosen = rig.for_live(chosen, calibration or [])
    marks, model = read_charts(chosen.charts), load_method(method)
    interest = Interest.pictured_in(vessel) if vessel else None
    warn(marks.problems)
    if record:
        new_folder(record)

    def start() -> LiveSession:
        return LiveSession(chosen, marks, model, record_to=record)

    launch.show_live(start, saved.name if saved and saved == chosen else None, interest, dino)
