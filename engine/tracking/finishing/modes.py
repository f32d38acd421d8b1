"""Upper-body modes: the hips and legs hold one pose, standing or sitting."""

from dataclasses import replace
from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.frames import Bodies, joined_bodies
from ...body.poses import Poses
from ...body.skeleton import INDEX, joints
from ...maths import quaternions
from ...maths.vectors import X_AXIS, Z_AXIS
from ..cleaning import drop_legs
from ..settings import BodyMode

HELD_JOINTS: Final = joints("Hips", "UpLeg", "Leg", "Foot", "ToeBase")

_THIGHS: Final = joints("UpLeg")
_THIGH_FORWARD: Final = quaternions.from_axis_angle(X_AXIS, -np.pi / 2)
_MAX_WAIST_TWIST: Final = np.radians(40.0)


def bodies_for(mode: BodyMode, bodies: Bodies) -> Bodies:
    """What the solver may see: legs invented under a desk must not pull at the upper body."""
    if mode is BodyMode.FULL:
        return bodies
    bodies = joined_bodies([bodies])
    drop_legs(bodies, np.ones(len(bodies), bool))
    return bodies


def with_held_legs(poses: Poses, mode: BodyMode, places: Floats, sensor_turn: float) -> Poses:
    """Hips fixed above `places` (..., 2) and facing the sensor; held joints have no confidence."""
    heading = quaternions.twist_angle(poses.rotations[..., INDEX["Hips"], :], Z_AXIS) - sensor_turn
    # The waist takes up a small turn. The sine lets a full turn pass with no jump.
    twist = np.clip(np.sin(heading), -_MAX_WAIST_TWIST, _MAX_WAIST_TWIST)
    turn_back = quaternions.from_axis_angle(Z_AXIS, twist - heading)
    rotations = quaternions.multiply(turn_back[..., None, :], poses.rotations)
    facing = quaternions.from_axis_angle(Z_AXIS, sensor_turn)
    rotations[..., HELD_JOINTS, :] = facing
    root = poses.offsets[..., INDEX["Hips"], :].copy()
    root[..., :2] = places
    if mode is BodyMode.SITTING:
        rotations[..., _THIGHS, :] = quaternions.multiply(facing, _THIGH_FORWARD)
        root[..., 2] += poses.offsets[..., joints("Leg"), 2].mean(axis=-1)
    confidence = poses.confidence.copy()
    confidence[..., HELD_JOINTS] = 0
    contacts = np.ones_like(poses.contacts)
    return replace(poses, root=root, rotations=rotations, confidence=confidence, contacts=contacts)
