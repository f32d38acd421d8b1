"""Throwing out what cannot be true: NaN, zero and absurd joints, and unknown codes."""

from dataclasses import replace
from typing import Final

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..body.frames import BODY, Bodies, JointRecording
from ..body.kinect_joints import HandState, JointState, kinect_joints
from ..errors import InputError
from ..maths.vectors import dot

MAX_RANGE_M: Final = 30.0  # far past the sensor's, so that other loggers' origins pass too
MAX_REACH_M: Final = 1.7  # from the middle of a body to any of its joints
MIN_TRUNK_JOINTS: Final = 3

_OFF_THE_FLOOR_M: Final = 0.25
_FAR_BELOW_THE_VIEW: Final = np.radians(42.0)
_LEGS: Final = kinect_joints("Knee", "Ankle", "Foot").tolist()
_ANKLES: Final = kinect_joints("Ankle")
_CHEST: Final = kinect_joints("SpineShoulder").item()
_MAX_UNIT_PART: Final = 2.0  # of a quaternion or a lean, with room to spare
_AT_SENSOR_M: Final = 0.01
_TRUNK: Final = kinect_joints(
    "SpineBase", "SpineMid", "SpineShoulder", "Neck", "Head", "Shoulder", "Hip"
)


def cleaned(bodies: Bodies) -> tuple[Bodies, Floats, Bools]:
    """A copy in which every joint is believable, or NaN and not tracked.

    Also gives the (rows, 3) middle of each trunk, and which rows still hold a person.
    """
    bodies = joined_bodies([bodies])
    positions, states = bodies["positions"], bodies["states"]
    with np.errstate(over="ignore", invalid="ignore"):
        range_squared = dot(positions, positions)
        good = (range_squared > _AT_SENSOR_M**2) & (range_squared < MAX_RANGE_M**2)
        good &= states != JointState.NOT_TRACKED.value
        trunk, seen = positions.take(_TRUNK, axis=1), good.take(_TRUNK, axis=1)
        trunk[~seen] = np.nan
        trunk.sort(axis=1)  # NaN goes last, so the next line finds the median of the good joints
        trunk_joints = seen.sum(axis=1)
        middles = trunk[np.arange(len(bodies)), trunk_joints // 2]
        from_middle = positions - middles[:, None]
        good &= dot(from_middle, from_middle) < MAX_REACH_M**2
    if not good.all():
        positions[~good], states[~good] = np.nan, JointState.NOT_TRACKED.value
    np.minimum(states, JointState.TRACKED.value, out=states)
    for name in ("orientations", "head_rotation", "lean"):
        values = bodies[name]
        values[~(np.abs(values) < _MAX_UNIT_PART)] = 0
    hand_states = bodies["hand_states"]
    hand_states[hand_states > HandState.LASSO.value] = HandState.UNKNOWN.value
    return bodies, middles.astype(np.float64), trunk_joints >= MIN_TRUNK_JOINTS


def cleaned_recording(recording: JointRecording) -> tuple[JointRecording, Floats]:
    """Only the rows that hold a person, and the (rows, 3) middles of their trunks."""
    bodies, middles, is_person = cleaned(recording.bodies)
    if not len(bodies):
        raise InputError(
            "Nobody is in view in this recording. Stand 2 to 3 m from the sensor, with your "
            "whole body in view, and record again."
        )
    if not is_person.any():
        raise InputError(
            "Nobody is in view in this recording: every trunk is untracked, zero, not a number or "
            f"over {MAX_RANGE_M:g} m away. Positions must be metres in the sensor's space."
        )
    frames = recording.frame_of_row[is_person]
    return replace(recording, bodies=bodies[is_person], frame_of_row=frames), middles[is_person]


def drop_legs(bodies: Bodies, rows: Ints | slice) -> None:
    """In place."""
    for joint in _LEGS:
        bodies["positions"][rows, joint] = np.nan
        bodies["states"][rows, joint] = JointState.NOT_TRACKED.value


def drop_invented_legs(bodies: Bodies, world_from_sensor: Floats) -> None:
    """In place, in world space.

    Close up, the sensor guesses at unseen legs, or folds them into its view and calls them tracked.
    """
    ankles_z = bodies["positions"][..., 2].take(_ANKLES, axis=1)
    are_tracked = bodies["states"].take(_ANKLES, axis=1) == JointState.TRACKED.value
    are_planted = are_tracked & (ankles_z < _OFF_THE_FLOOR_M)
    if not are_planted.all():
        rows = np.flatnonzero(~are_planted.any(axis=1))
        under_foot = bodies["positions"][rows, _CHEST] * (1, 1, 0) - world_from_sensor[:3, 3]
        _, ahead, up = (under_foot @ world_from_sensor[:3, :3]).T
        drop_legs(bodies, rows[np.arctan2(-up, ahead) > _FAR_BELOW_THE_VIEW])


def joined_bodies(parts: list[Bodies]) -> Bodies:
    """A copy. numpy's own ways go field by field, which is far slower."""
    return np.frombuffer(bytearray().join([part.tobytes() for part in parts]), BODY)
