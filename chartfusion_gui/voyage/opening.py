"""Makes one voyage from any mix of the user's files."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from chartfusion_gui.caches import fingerprint
from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.chart.reader import read_charts, read_json_chart
from chartfusion_gui.errors import FileError, blaming
from chartfusion_gui.gpx_files import gpx_points
from chartfusion_gui.scene.scene import Mode
from chartfusion_gui.sensors.nmea_log import NmeaLog, read_log, read_recorded_log
from chartfusion_gui.settings import storage
from chartfusion_gui.settings.library import Opening
from chartfusion_gui.stereo.calibration import Calibration
from chartfusion_gui.stereo.calibration_files import read_calibrations
from chartfusion_gui.voyage import lining_up, manifest
from chartfusion_gui.voyage.bags import read_bag
from chartfusion_gui.voyage.cameras import Eye, cameras_of, eyes_in, video_eyes
from chartfusion_gui.voyage.file_kinds import Kind, kind_of
from chartfusion_gui.voyage.footage import Clip, Footage
from chartfusion_gui.voyage.frame_log import with_frame_log
from chartfusion_gui.voyage.gpx_track import add_gpx_track
from chartfusion_gui.voyage.picture_folders import pictures_in, read_pictures
from chartfusion_gui.voyage.sides import natural_order
from chartfusion_gui.voyage.stills import Stills
from chartfusion_gui.voyage.voyage import Camera, Voyage

_PLAINLY = Opening()


def open_voyage(paths: Sequence[Path], opening: Opening = _PLAINLY) -> Voyage:
    # A manifest stands for its whole folder.
    inputs = tuple(
        path.parent if path.name == manifest.MANIFEST_FILE else path
        for path in map(Path.absolute, dict.fromkeys(paths))
    )
    key = fingerprint([*inputs, *opening.charts])
    voyage = _opened(paths, opening)
    # A cell's updates are files beside it, which its source tells of.
    key = f"{key} {voyage.chart.sources}"
    voyage = replace(voyage, inputs=inputs, opening=opening, fingerprint=key)
    return voyage.with_limits(*opening.limits) if opening.limits else voyage


def _opened(paths: Sequence[Path], opening: Opening) -> Voyage:
    by_kind: defaultdict[Kind, list[Path]] = defaultdict(list)
    for path in dict.fromkeys(paths):
        by_kind[kind_of(path)].append(path)
    charts = by_kind[Kind.CHART] + [path for path in by_kind[Kind.TRACK] if gpx_points(path, "wpt")]
    if not by_kind[Kind.VOYAGE]:
        return _from_loose_files(by_kind, read_charts(charts or opening.charts), opening)
    first, *others = (path for kind in Kind if kind is not Kind.CHART for path in by_kind[kind])
    if others:
        raise FileError(
            others[0], f"{first.name} is a whole voyage, so only charts can be opened with it."
        )
    voyage = _from_folder(first if first.is_dir() else first.parent, opening.tuning)
    if charts:
        chart = read_charts(charts)
        return replace(voyage, chart=chart, problems=voyage.problems + chart.problems)
    return voyage


def _from_folder(folder: Path, tuning: Mapping[str, object]) -> Voyage:
    contents = storage.load(folder / manifest.MANIFEST_FILE, manifest.Manifest)
    log_path, chart_path, shown_path = (
        folder / name for name in (manifest.LOG_FILE, manifest.CHART_FILE, manifest.SHOWN_FILE)
    )
    log, problems, cameras = NmeaLog(), [], []
    try:
        if log_path.exists() and log_path.stat().st_size:
            log = read_recorded_log(log_path)
    except FileError as error:
        problems.append(f"{log_path.name} is left out: {error.cause}")
    problems += log.problems
    log.instruments.ship.site = contents.boat.site
    footages: dict[int | None, Footage] = {}
    for number, camera in enumerate(contents.cameras):
        clips = []
        for entry in camera.clips:
            try:
                clips.append(Clip.probe(folder / entry.file, entry.start_s))
            except FileError as error:
                problems.append(f"{entry.file} is left out: {error.cause}")
        if clips:
            footages[number] = Footage(clips)
    for number, camera in enumerate(contents.cameras):
        if footage := footages.get(number):
            mount = camera.mount.tuned(tuning)
            rig = mount.rig
            right = footages.get(rig.right_camera) if rig else None
            cameras.append(Camera(mount, Footage(footage.clips, rig, right)))
    if not cameras and not log.instruments.ship.span_s():
        raise FileError(folder, "this voyage holds neither video nor a position.")
    return Voyage(
        title=folder.resolve().name,
        mode=Mode.SIMULATION if contents.origin == "simulated" else Mode.REPLAY,
        boat=contents.boat,
        log=log,
        chart=read_json_chart(chart_path) if chart_path.exists() else Chart(),
        cameras=cameras,
        dated=True,
        shown=shown_path if shown_path.exists() else None,
        problems=problems,
        chapters=contents.chapters,
    )


def _from_loose_files(
    by_kind: defaultdict[Kind, list[Path]], chart: Chart, opening: Opening
) -> Voyage:
    boat, mount = opening.boat, opening.mount
    pictures = by_kind[Kind.VIDEO] + by_kind[Kind.PICTURES]
    tracks, bags = by_kind[Kind.LOG] + by_kind[Kind.TRACK], by_kind[Kind.BAG]
    frame_logs, calibrations = by_kind[Kind.FRAME_LOG], by_kind[Kind.CALIBRATION]
    if frame_logs and (tracks or bags or frame_logs[1:] or not pictures):
        raise FileError(
            frame_logs[0],
            "it has a row for each frame and no times. Open it with its video, and no other log.",
        )
    if calibrations and not (pictures or bags):
        raise FileError(calibrations[0], "open a calibration together with its camera's video.")
    if not (pictures or tracks or bags):
        raise FileError(
            by_kind[Kind.CHART][0],
            "a chart alone cannot be replayed. Open it with a log, a track or a voyage.",
        )
    log, eyes, calibration = _read_sensors(by_kind)
    ship, problems = log.instruments.ship, log.problems + chart.problems
    ship.site = boat.site
    fixes_s = ship.span_s()
    if tracks and not (fixes_s or (boat.site and (pictures or eyes))):
        raise FileError(
            tracks[0],
            "it holds no valid position with a time, so it cannot be replayed. For a camera on "
            "shore, give --site.",
        )
    calibration = read_calibrations(calibrations) if calibrations else calibration
    clips = [Clip.probe(path) for path in by_kind[Kind.VIDEO]]
    if clips:
        stereo = bool(mount.rig or (calibration and calibration.right))
        eyes += video_eyes(clips, stereo, bool(tracks or bags))
    for folder in by_kind[Kind.PICTURES]:
        found = pictures_in(folder).items()
        eyes += eyes_in({name: read_pictures(paths, problems) for name, paths in found})
    if not (eyes or fixes_s):
        raise FileError(bags[0], problems[-1].removeprefix(f"{bags[0].name} "))
    cameras, dated = [], ship.dated
    if eyes:
        with blaming((calibrations + bags + pictures)[0]):
            mount = calibration.applied_to(mount) if calibration else mount
            cameras = cameras_of(eyes, mount.tuned(opening.tuning), calibration, problems)
        dated = ship.dated if tracks or fixes_s else lining_up.is_dated(cameras[0].footage)
    simulated = any(clip.metadata.get("comment") == manifest.SIMULATED_COMMENT for clip in clips)
    voyage = Voyage(
        (pictures + bags + tracks)[0].resolve().name,
        Mode.SIMULATION if simulated else Mode.REPLAY,
        boat,
        log,
        chart,
        cameras,
        dated,
        bool(pictures and (tracks or fixes_s)),
        problems=problems,
    )
    if frame_logs:
        return with_frame_log(voyage, frame_logs[0], cameras[0].footage.times_s().tolist())
    if voyage.imported and (span_s := fixes_s or log.instruments.ais.span_s()):
        shift_s, notes = lining_up.against_log(
            cameras[0].footage, eyes[0].timed, span_s, ship.dated
        )
        return replace(voyage.with_offset(shift_s), offset_s=0.0, problems=problems + notes)
    return voyage


def _read_sensors(
    by_kind: defaultdict[Kind, list[Path]],
) -> tuple[NmeaLog, list[Eye], Calibration | None]:
    """Logs, tracks and bags as one log, with the bags' cameras and their calibration."""
    log = read_log(by_kind[Kind.LOG])
    for path in by_kind[Kind.TRACK] + by_kind[Kind.BAG]:
        if not log.instruments.ship.dated:
            raise FileError(
                by_kind[Kind.LOG][0], f"it has no date, so it cannot be lined up with {path.name}."
            )
    for path in by_kind[Kind.TRACK]:
        add_gpx_track(path, log)
    parts: defaultdict[str, list[Stills]] = defaultdict(list)
    calibration = None
    for path in sorted(by_kind[Kind.BAG], key=lambda path: natural_order(path.name)):
        bag = read_bag(path, log)
        calibration = calibration or bag.calibration()
        for topic, stills in bag.cameras.items():
            parts[topic].append(stills)
    return log, [Eye(topic, Footage(parts[topic])) for topic in sorted(parts)], calibration
