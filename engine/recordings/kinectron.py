"""Kinectron's JSON: a list of bodies, or of frames of bodies, stamped in milliseconds."""

import json
import re
from collections.abc import Iterator
from typing import Any, Final

import numpy as np

from ..arrays import Floats
from ..body.frames import Bodies, blank_bodies
from ..body.kinect_joints import KINECT_JOINT_COUNT, sensor_rotation_from_camera
from ..errors import InputError, Warn
from .rows import Rows, bodies_from_camera, floors_from_camera, hand_codes, tracking_id

_FIRST_JOINT: Final = re.compile(r'"cameraX"', re.IGNORECASE)
_BETWEEN_ENTRIES: Final = re.compile(r"[\s,\[\]`\x1a]*")
_JOINT_KEYS: Final = (
    *(f"camera{axis}" for axis in "xyz"),
    "trackingstate",
    *(f"orientation{axis}" for axis in "xyzw"),
)
_DECODER: Final = json.JSONDecoder(
    object_pairs_hook=lambda pairs: {key.strip().lower(): value for key, value in pairs}
)


def kinectron_rows_or_none(text: str, file_name: str, warn: Warn) -> Rows | None:
    if "{" not in text or not _FIRST_JOINT.search(text):
        return None
    numbers, times, bodies, floors = [], [], [blank_bodies(0)], []
    for number, entry in enumerate(_entries(text, file_name, warn), 1):
        try:
            seen = [_body(body) for body in entry.get("bodies", [entry]) if _is_tracked(body)]
            stamp_ms = float(entry["record_timestamp"])
            floor = _values(entry.get("floorclipplane") or {}, ("x", "y", "z", "w"))
        except KeyError as error:
            raise InputError(
                f"{file_name}, entry {number} lacks {error}. Mend or delete it."
            ) from None
        except (AttributeError, OverflowError, TypeError, ValueError) as error:
            raise InputError(
                f"{file_name}, entry {number} is no Kinect v2 body: {error}."
            ) from None
        for body in seen or [blank_bodies(1)]:
            numbers.append(number)
            times.append(stamp_ms)
            bodies.append(body)
            floors.append(floor)
    planes = floors_from_camera(np.array(floors).reshape(-1, 4))
    seconds = np.array(times) / 1000
    return Rows(file_name, "entry", np.array(numbers), seconds, np.concatenate(bodies), planes)


def _entries(text: str, file_name: str, warn: Warn) -> Iterator[Any]:
    """One at a time, which takes little memory and saves what a cut-off file still holds."""
    place = text.index("{")
    while (place := _BETWEEN_ENTRIES.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        try:
            entry, place = _DECODER.raw_decode(text, place)
        except RecursionError:
            raise InputError(f"{file_name} is nested too deeply to be a recording.") from None
        except ValueError as error:
            if text.count("record_timestamp", place) > 1:
                raise InputError(f"{file_name} is damaged: {error}. Mend it there.") from None
            warn(f"{file_name}: the last entry is cut off and was left out.")
            return
        yield entry


def _is_tracked(body: dict[str, Any]) -> bool:
    return bool(body.get("tracked", True) and body.get("joints"))


def _body(entry: dict[str, Any]) -> Bodies:
    if len(entry["joints"]) != KINECT_JOINT_COUNT:
        raise ValueError(f"it has {len(entry['joints'])} joints, not {KINECT_JOINT_COUNT}")
    joints = np.array([[_values(joint, _JOINT_KEYS) for joint in entry["joints"]]])
    body = bodies_from_camera(joints[..., :3], joints[..., 3])
    rotations = joints[..., 4:]
    body["orientations"] = sensor_rotation_from_camera(np.where(abs(rotations) < 2, rotations, 0))
    body["hand_states"] = hand_codes(_values(entry, ("lefthandstate", "righthandstate")))
    body["tracking_id"] = tracking_id(str(entry.get("trackingid", entry.get("bodyindex", 1))))
    return body


def _values(entry: dict[str, Any], keys: tuple[str, ...]) -> Floats:
    return np.array([np.nan if entry.get(key) is None else float(entry[key]) for key in keys])
