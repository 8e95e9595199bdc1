"""ROS 1 and ROS 2 bags: their pictures, calibrations, fixes and attitude."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from chartfusion_gui.errors import FileError, UserError, missing_extra
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.progress import with_progress
from chartfusion_gui.sensors.nmea_log import NmeaLog
from chartfusion_gui.stereo.calibration import Calibration
from chartfusion_gui.stereo.calibration_files import joined, ros_camera
from chartfusion_gui.voyage import ros_messages
from chartfusion_gui.voyage.sides import side_of
from chartfusion_gui.voyage.stills import Loader, Stills

BAG_SUFFIXES = frozenset({".bag", ".mcap", ".db3"})
_PICTURES = ("Image", "CompressedImage")
_USED = (*_PICTURES, "CameraInfo", "NavSatFix", "Imu")
# A header this far from the time of recording is on another clock.
_SAME_CLOCK_S = 10.0


@dataclass
class Bag:
    """Cameras are named by their topics, and their CameraInfos by the folders that those lie in."""

    topics: dict[str, int] = field(default_factory=dict)
    cameras: dict[str, Stills] = field(default_factory=dict)
    infos: dict[str, Any] = field(default_factory=dict)

    def calibration(self) -> Calibration | None:
        """Of the cameras named left and right if there are such, and otherwise of the first."""
        lenses = {
            side_of(topic) or topic: _lens(info, rectified="rect" in topic.removeprefix(folder))
            for topic in sorted(self.cameras, reverse=True)
            for folder, info in self.infos.items()
            if topic.startswith(f"{folder}/")
        }
        with suppress(UserError, KeyError):
            return joined(lenses["left"], lenses["right"])
        return lenses.get("left") or lenses.get(min(self.cameras, default=""))


def is_bag(path: Path) -> bool:
    return path.suffix.lower() in BAG_SUFFIXES or (path / "metadata.yaml").is_file()


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    try:
        from rosbags.highlevel import AnyReader
        from rosbags.typesys import Stores, get_typestore
    except ImportError as error:
        raise FileError(path, missing_extra("reading a ROS bag", "bags")) from error
    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.LATEST)) as reader:
            yield reader
    except UserError:
        raise
    except Exception as error:  # Its readers' and decompressors' errors share no narrower base.
        raise FileError(
            path, f"not a ROS bag that can be read ({error}). If it was cut off, reindex it."
        ) from error


def read_bag(path: Path, log: NmeaLog) -> Bag:
    """Adds its fixes, its attitude and its problems to `log`."""
    bag = Bag()
    rows: defaultdict[tuple[str, str], list[tuple[int, float, Any]]] = defaultdict(list)
    with _reading(path) as reader:
        bag.topics = {name: topic.msgcount for name, topic in reader.topics.items()}
        used = [c for c in reader.connections if c.msgtype.rpartition("/")[2] in _USED]
        messages = reader.messages(used) if used else ()
        for connection, recorded_ns, data in with_progress(
            messages, "Reading the bag", sum(c.msgcount for c in used)
        ):
            message, kind = reader.deserialize(data, connection.msgtype), connection.msgtype
            kind, stamp = kind.rpartition("/")[2], message.header.stamp
            kept = None if kind in _PICTURES else message
            rows[kind, connection.topic].append(
                (recorded_ns, stamp.sec + stamp.nanosec / 1e9, kept)
            )
    for (kind, topic), entries in sorted(rows.items(), reverse=True):
        times_s, messages = _times_s(entries), [message for _, _, message in entries]
        try:
            if kind == "NavSatFix":
                ros_messages.add_fixes(log, topic, times_s, messages)
            elif kind == "Imu":
                ros_messages.add_attitude(log, topic, times_s, messages)
            elif kind == "CameraInfo":
                _lens(messages[0], rectified=False)
                bag.infos[topic.rpartition("/")[0]] = messages[0]
            elif "depth" in topic.lower():
                raise UserError("it holds depths, not pictures.")
            else:
                loaders = partial(_loaders, path, topic, [entry[0] for entry in entries])
                bag.cameras[topic] = Stills.of(path, times_s, loaders)
        except UserError as error:
            log.problems.append(f"{topic} is left out: {getattr(error, 'cause', error)}")
    if not bag.cameras and not log.fix_times_s:
        held = ", ".join(bag.topics) or "nothing"
        log.problems.append(f"{path.name} has no pictures or fixes to replay. It holds {held}.")
    return bag


def _times_s(entries: list[tuple[int, float, Any]]) -> Array:
    """When each was taken if the headers can be believed, and otherwise when it was recorded."""
    recorded_s, stamped_s = np.array([(ns / 1e9, stamp_s) for ns, stamp_s, _ in entries]).T
    sound = np.abs(stamped_s - recorded_s).max() < _SAME_CLOCK_S and (np.diff(stamped_s) >= 0).all()
    return np.asarray(stamped_s if sound else recorded_s)


def _loaders(path: Path, topic: str, recorded_ns: list[int], first: int) -> Iterator[Loader]:
    with _reading(path) as reader:
        connections = [c for c in reader.connections if c.topic == topic]
        messages = reader.messages(connections, start=recorded_ns[first])
        for connection, _, data in islice(
            messages, first - recorded_ns.index(recorded_ns[first]), None
        ):
            yield partial(ros_messages.picture, reader.deserialize(data, connection.msgtype))


def _lens(info: Any, rectified: bool) -> Calibration:
    # ROS 1 names these in capitals.
    k, d, r, p = (getattr(info, name if hasattr(info, name) else name.upper()) for name in "kdrp")
    if rectified:
        k, d, r = p.reshape(3, 4)[:, :3], np.zeros(5), np.eye(3)
    try:
        return ros_camera((info.width, info.height), k, d, info.distortion_model, r, p)
    except (ValueError, NotImplementedError) as error:
        raise UserError("it holds no calibration that can be used.") from error
