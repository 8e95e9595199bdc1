"""What ROS's sensor messages say, in our conventions."""

import re
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from chartfusion_gui.errors import UserError
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.sensors.nmea_log import NmeaLog
from chartfusion_gui.sensors.readings import Quantity, Reading, Report
from chartfusion_gui.sensors.ship_log import UNDER_WAY_MPS

_STEEPEST_DEG = 30.0
_HEADING_AGREES_DEG = 20.0
# By encoding without its depth: the channels, and what turns them to BGR.
_ENCODINGS = {
    "mono": (1, None),
    "uc1": (1, None),
    "bgr": (3, None),
    "uc3": (3, None),
    "bgra": (4, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "bayer_rggb": (1, cv2.COLOR_BayerRGGB2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerBGGR2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGBRG2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGRBG2BGR),
}


def picture(message: Any) -> Array:
    """Of an Image or a CompressedImage: grey, BGR or BGRA."""
    if not hasattr(message, "encoding"):
        flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
        decoded = cv2.imdecode(message.data, flags) if len(message.data) else None
        if decoded is None:
            raise UserError(f"a picture in {message.format.strip()!r} cannot be decoded.")
        return decoded
    encoding = message.encoding.lower()
    if (name := re.sub(r"^(8|16)|(8|16)$", "", encoding)) not in _ENCODINGS:
        raise UserError(f"pictures encoded as {message.encoding} cannot be read.")
    channels, conversion = _ENCODINGS[name]
    depth = np.dtype(f"{'>' if message.is_bigendian else '<'}u{1 + ('16' in encoding)}")
    if message.step * message.height != len(message.data) or not len(message.data):
        raise UserError("a picture is not the size that it says.")
    rows = message.data.reshape(message.height, -1)[:, : message.width * channels * depth.itemsize]
    pixels = rows.copy().view(depth).astype(depth.newbyteorder("="))
    pixels = pixels if channels == 1 else pixels.reshape(message.height, message.width, channels)
    return np.asarray(pixels if conversion is None else cv2.cvtColor(pixels, conversion))


def add_fixes(log: NmeaLog, topic: str, times_s: Array, messages: Sequence[Any]) -> None:
    fixes = {
        time_s: Reading(Quantity.POSITION, fix.latitude, fix.longitude)
        for time_s, fix in zip(times_s.tolist(), messages, strict=True)
        if fix.status.status >= 0 and abs(fix.latitude) <= 90 and abs(fix.longitude) <= 180
    }
    if not fixes:
        raise UserError("the receiver never had a fix.")
    for time_s, fix in fixes.items():
        log.instruments.add(time_s, topic, Report("", "ROS", [fix]))
    log.fix_times_s = sorted({*log.fix_times_s, *(round(time_s, 3) for time_s in fixes)})


def add_attitude(log: NmeaLog, topic: str, times_s: Array, messages: Sequence[Any]) -> None:
    """ROS turns forward, left and up into east, north and up. An IMU with no compass counts its
    yaw from wherever it started, so the yaw is a heading only if the fixes bear it out.
    """
    xyzw = np.array([[getattr(imu.orientation, axis) for axis in "xyzw"] for imu in messages])
    if messages[0].orientation_covariance[0] < 0 or not (np.linalg.norm(xyzw, axis=1) > 0.5).all():
        raise UserError("it gives no orientation.")
    x, y, z, w = xyzw.T / np.linalg.norm(xyzw, axis=1)
    yaw_deg = np.degrees(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
    pitch_deg = np.degrees(np.arcsin((2 * (w * y - z * x)).clip(-1, 1)))
    roll_deg = np.degrees(np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)))
    if np.median(np.hypot(pitch_deg, roll_deg)) > _STEEPEST_DEG:
        raise UserError("the IMU is not mounted level, so its angles are not the boat's.")
    heading_deg, ship = (90 - yaw_deg) % 360, log.instruments.ship
    sampled = [
        (ship.at(times_s[i]), heading_deg[i]) for i in range(0, len(xyzw), 1 + len(xyzw) // 200)
    ]
    apart_deg = [
        abs(wrap_deg(own.course_deg - read_deg))
        for own, read_deg in sampled
        if own.course_deg is not None and (own.speed_mps or 0) >= UNDER_WAY_MPS
    ]
    angles = {Quantity.ROLL: roll_deg, Quantity.PITCH: -pitch_deg}
    if apart_deg and np.median(apart_deg) < _HEADING_AGREES_DEG:
        angles[Quantity.HEADING] = heading_deg
    else:
        log.problems.append(f"{topic}: no course over ground bears out its yaw, so that is unused.")
    for time_s, values in zip(
        times_s.tolist(), np.transpose([*angles.values()]).tolist(), strict=True
    ):
        log.instruments.add(time_s, topic, Report("", "ROS", list(map(Reading, angles, values))))
