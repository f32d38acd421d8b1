"""Frames to and from record payloads. docs/file-formats.md describes the layouts."""

import json
import struct
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from ...body.frames import BODY, Frame, JointFrame, PoseFrame, PropFrame
from ...body.kinect_joints import MAX_PEOPLE, FaceProperty
from ...body.poses import Poses
from ...body.skeleton import JOINT_COUNT
from ...errors import InputError
from .records import Record

JOINTS_KIND: Final = b"BODY"
POSES_KIND: Final = b"POSE"
PROPS_KIND: Final = b"PROP"
FRAME_KINDS: Final = (JOINTS_KIND, POSES_KIND, PROPS_KIND)

_JOINTS_HEAD: Final = struct.Struct("<2d4f")  # stamp, host time, floor plane
_NAMED_HEAD: Final = struct.Struct("<2dI")  # stamp, host time, size of the JSON list of names
_POSE: Final = np.dtype(
    [
        ("actor", "<u4"),
        ("root", "<f4", (3,)),
        ("rotations", "<f4", (JOINT_COUNT, 4)),
        ("offsets", "<f4", (JOINT_COUNT, 3)),
        ("confidence", "<f4", (JOINT_COUNT,)),
        ("contacts", "<f4", (2, 2)),
        ("hand_confidence", "<f4", (2,)),
        ("lean", "<f4", (2,)),
        ("face", "<f4", (len(FaceProperty),)),
        ("hand_states", "u1", (2,)),
        ("clipped_edges", "u1"),
    ]
)
_POSE_FIELDS: Final = (_POSE.names or ())[1:]
_PROP: Final = np.dtype([("position", "<f4", (3,)), ("rotation", "<f4", (4,))])


def frame_to_record(frame: Frame, stream: str, time: float) -> Record:
    if isinstance(frame, JointFrame):
        head = _JOINTS_HEAD.pack(frame.stamp, frame.host_time, *frame.floor)
        return Record(JOINTS_KIND, stream, time, head + frame.bodies.tobytes())
    if isinstance(frame, PoseFrame):
        kind, rows = POSES_KIND, np.zeros(len(frame.names), _POSE)
        rows["actor"] = frame.actors
        for name in _POSE_FIELDS:
            rows[name] = getattr(frame.poses, name)
    else:
        kind, rows = PROPS_KIND, np.zeros(len(frame.names), _PROP)
        rows["position"], rows["rotation"] = frame.positions, frame.rotations
    names = json.dumps(frame.names).encode()
    head = _NAMED_HEAD.pack(frame.stamp, frame.host_time, len(names))
    return Record(kind, stream, time, head + names + rows.tobytes())


def frame_from_record(record: Record) -> Frame:
    """The frame in a record of one of FRAME_KINDS."""
    try:
        if record.kind == JOINTS_KIND:
            return _joint_frame(record.payload)
        if record.kind == POSES_KIND:
            stamp, host_time, names, rows = _named_rows(record.payload, _POSE)
            poses = Poses(**{name: _widened(rows[name]) for name in _POSE_FIELDS})
            return PoseFrame(stamp, host_time, tuple(rows["actor"].tolist()), names, poses)
        stamp, host_time, names, rows = _named_rows(record.payload, _PROP)
        return PropFrame(
            stamp, host_time, names, _widened(rows["position"]), _widened(rows["rotation"])
        )
    except (struct.error, ValueError, RecursionError) as error:
        raise InputError(f"A frame is damaged: {error}.") from error


def _joint_frame(payload: bytes) -> JointFrame:
    stamp, host_time, *floor = _JOINTS_HEAD.unpack_from(payload)
    bodies = np.frombuffer(payload, BODY, offset=_JOINTS_HEAD.size)
    if len(bodies) > MAX_PEOPLE:
        raise ValueError(f"it holds more than {MAX_PEOPLE} bodies")
    return JointFrame(stamp, host_time, bodies, np.array(floor))


def _named_rows(
    payload: bytes, row: np.dtype[np.void]
) -> tuple[float, float, tuple[str, ...], NDArray[np.void]]:
    stamp, host_time, name_bytes = _NAMED_HEAD.unpack_from(payload)
    start = _NAMED_HEAD.size + name_bytes
    names = json.loads(payload[_NAMED_HEAD.size : start])
    rows = np.frombuffer(payload, row, offset=start)
    if not isinstance(names, list) or len(names) != len(rows):
        raise ValueError("its names do not match its rows")
    return stamp, host_time, tuple(map(str, names)), rows


def _widened(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind != "f":
        return values
    if not np.isfinite(values).all():
        raise ValueError("it holds a value that is not a number")
    return values.astype(np.float64)
