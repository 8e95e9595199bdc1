"""Sorts loose videos, folders of pictures and bags' topics into cameras and stereo pairs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from chartfusion_gui.errors import FileError, UserError
from chartfusion_gui.settings.boat import Mount
from chartfusion_gui.stereo.calibration import Calibration
from chartfusion_gui.voyage import lining_up
from chartfusion_gui.voyage.burnt_clocks import video_start_s
from chartfusion_gui.voyage.footage import Clip, Footage
from chartfusion_gui.voyage.sides import side_of
from chartfusion_gui.voyage.stills import Stills
from chartfusion_gui.voyage.voyage import Camera

# Two pictures of 5:4, side by side.
_SIDE_BY_SIDE_FROM = 2.45


@dataclass(frozen=True)
class Eye:
    """One camera's pictures. Unless `timed`, they count from zero. Their times are good to
    `time_step_s`.
    """

    name: str
    footage: Footage
    timed: bool = True
    time_step_s: float = 0.0

    @classmethod
    def of(cls, name: str, stills: Stills) -> "Eye":
        return cls(name, Footage([stills]), True, stills.time_step_s)


def video_eyes(clips: Sequence[Clip], stereo: bool, logged: bool) -> list[Eye]:
    """Videos are one camera's chapters, unless they are named left and right, or are the only two
    of a `stereo` rig. A clock in the picture is read if there is anything to line it up with.
    """
    by_name = defaultdict(list)
    for clip in clips:
        by_name[side_of(clip.path.stem) or side_of(clip.path.parent.name) or ""].append(clip)
    if set(by_name) != {"left", "right"}:
        two = stereo and len(clips) == 2 and not _is_side_by_side(clips[0].size_px, None)
        by_name.clear()
        by_name |= {"left": [clips[0]], "right": [clips[1]]} if two else {"": list(clips)}
    eyes = []
    for name, chapters in sorted(by_name.items()):
        footage, timed = lining_up.chained(chapters)
        eye = Eye(name, footage, timed, float(timed))
        if not timed and (logged or len(by_name) > 1):
            first = next(clip for clip in chapters if clip.path == footage.clips[0].path)
            # Without the reader, the video is lined up like any other that has no time.
            with suppress(UserError):
                if (start_s := video_start_s(first)) is not None:
                    eye = Eye(name, footage.shifted(start_s), True, _frame_s(footage))
        eyes.append(eye)
    return eyes


def _frame_s(footage: Footage) -> float:
    return min(max((footage.end_s - footage.start_s) / footage.count_frames(), 0.07), 1.0)


def _is_side_by_side(size_px: tuple[int, int], calibration: Calibration | None) -> bool:
    aspect = size_px[0] / size_px[1]
    if calibration is None:
        return aspect >= _SIDE_BY_SIDE_FROM
    return abs(aspect / 2 * calibration.left.size_px[1] / calibration.left.size_px[0] - 1) < 0.01


def cameras_of(
    eyes: Sequence[Eye], mount: Mount, calibration: Calibration | None, problems: list[str]
) -> list[Camera]:
    """The first is the left eye of the rig, if `mount` has one."""
    sides: Mapping[str | None, Eye] = {side_of(eye.name): eye for eye in reversed(eyes)}
    named = "left" in sides and "right" in sides
    if named:
        pair = [sides["left"], sides["right"]]
        eyes = [*pair, *(eye for eye in eyes if all(eye is not one for one in pair))]
    left, *others = eyes
    source = left.footage.clips[0]
    footage, rig = left.footage, mount.rig
    if rig and others:
        right = others[0]
        if right.footage.size_px != footage.size_px:
            raise FileError(right.footage.clips[0].path, "its pictures are not the left's size.")
        step_s, shift_s = max(left.time_step_s, right.time_step_s), 0.0
        videos = isinstance(source, Clip)
        if videos and (rig.right_delay_s is not None or not (left.timed and right.timed)):
            step_s, shift_s = 0.0, footage.start_s - right.footage.start_s
            problems += [_TOGETHER] * (rig.right_delay_s is None)
        problems += [_WHOLE_SECONDS + _KNOWN_DELAY * videos] * (step_s >= 1)
        others[0] = replace(right, footage=right.footage.shifted(shift_s))
        rig = rig.model_copy(update={"right_camera": 1, "time_step_s": step_s})
        footage = Footage(footage.clips, rig, others[0].footage)
    elif rig and _is_side_by_side(source.size_px, calibration):
        rig = rig.model_copy(update={"right_camera": None, "time_step_s": 0.0})
        footage = Footage(footage.clips, rig)
    elif rig:
        problems.append(f"{source.path.name} is not a side-by-side pair, so there is no stereo.")
        rig = None
    elif named:
        problems.append("To range by stereo, open a calibration too, or give --baseline-m.")
    if calibration:
        calibration.left.resized(footage.size_px)

    def mounted(eye: Eye, **changes: object) -> Mount:
        return mount.model_copy(update={"name": eye.name or mount.name, **changes})

    return [
        Camera(mounted(left, rig=rig), footage),
        *(Camera(mounted(eye, rig=None), eye.footage) for eye in others),
    ]


def eyes_in(named: Mapping[str, Stills]) -> list[Eye]:
    return [Eye.of(name, stills) for name, stills in sorted(named.items())]


_KNOWN_DELAY = " If you know how much later the right one starts, give --right-delay."
_TOGETHER = "The two videos carry no time, so they are taken to start together." + _KNOWN_DELAY
_WHOLE_SECONDS = "The pictures are timed only to the second, too coarsely to range a moving boat."
