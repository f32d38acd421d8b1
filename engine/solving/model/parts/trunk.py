"""The pelvis, spine, neck, head and clavicles."""

from typing import Final

import numpy as np

from ....arrays import Floats
from ....body.skeleton import INDEX, MEAN_OFFSETS, joints
from ....maths import quaternions
from ....maths.vectors import TINY, Z_AXIS, cross, dot, unit_or_zero
from ...sensing.landmarks import (
    CHEST,
    ELBOWS,
    HEAD,
    LEFT_HIP,
    OUTWARD,
    RIGHT_HIP,
    SHOULDERS,
    WRISTS,
)
from ..curves import ease
from ..figure import Figure
from .axes import trunk_lines
from .steady import Steady

TRUNK_JOINTS: Final = joints("Hips", "Spine", "Spine1", "Spine2", "Neck", "Head", "Shoulder")
_CLAVICLES: Final = joints("Shoulder")
_LEFT_UP_LEG: Final = INDEX["LeftUpLeg"]

# The sensor cannot see the pelvis tilt. It stays this far (radians) behind a level trunk.
_PELVIS_LAG: Final = 0.4
# The pelvis and three spine bones, as shares of the way from the hips to the shoulders.
_RISES: Final = MEAN_OFFSETS[joints("Spine", "Spine1", "Spine2", "LeftShoulder"), 2] - np.array(
    [MEAN_OFFSETS[_LEFT_UP_LEG, 2], 0, 0, 0]
)
_SHARES: Final = _RISES / _RISES.sum()
# How much of the trunk's bend each has, scaled so that the curve ends at the chest.
_CURVE: Final = np.array([0.0, 0.55, 0.85, 1.0])
_BENDS: Final = _CURVE / (_CURVE @ _SHARES)
_TWISTS: Final = np.array([0.0, 0.25, 0.6, 1.0])
_SHORTENING: Final = float(_SHARES @ (_BENDS - 1) ** 2) / 2

# Rows: neck, head. A tilt seen in the head's position is mostly the neck's.
_OF_SEEN_TILT: Final = np.array([[1.7], [0.9]])
_OF_FACE_TURN: Final = np.array([[0.4], [1.0]])
_FACE_PER_SECOND: Final = 15.0
_NO_FACE_PER_SECOND: Final = 2.0
_FACE_LEAP: Final = 0.35

# The torso is a rounded box, in shares of half the shoulders' width and of the trunk's length.
_TORSO_DEPTH_SHARE: Final = 0.6
_TORSO_SIDE_SHARES: Final = (0.95, 0.55)
_TORSO_END_SHARES: Final = (0.7, 0.5)
_PALM_SHARE: Final = 0.35  # of the forearm, beyond the wrist
_SIDE_PER_SECOND: Final = 20.0
_IN_DOUBT_FRONT_PER_SECOND: Final = 0.2


def curved_trunk_share(lines: Floats, axes: Floats) -> Floats:
    """(n,) how much of its length is left between hips and chest, as the spine curves."""
    forward, sideways = _PELVIS_LAG * axes[:, 1, 1, 2], dot(lines[:, 1], lines[:, 2])
    return 1 - _SHORTENING * (forward**2 + sideways**2)


def keep_hands_out(points: Floats, axes: Floats, figure: Figure, steady: Steady) -> None:
    """Push wrists and palms out of the torso, on the side from which they came."""
    frame = axes[:, 0]
    half_width, trunk = figure.lengths_m[:, SHOULDERS], figure.lengths_m[:, CHEST, None]
    probes = np.empty((2, len(points), 2, 3))
    probes[0] = points[:, WRISTS] - points[:, None, CHEST]
    probes[1] = probes[0] + _PALM_SHARE * (points[:, WRISTS] - points[:, ELBOWS])
    local = probes @ frame.swapaxes(1, 2)
    over = ease(np.abs(local[..., 0]) / half_width, *_TORSO_SIDE_SHARES)
    over *= ease(np.abs(local[..., 2] / trunk + 0.5), *_TORSO_END_SHARES)
    depth, behind = _TORSO_DEPTH_SHARE * half_width, local[..., 1]

    clear = _SIDE_PER_SECOND * np.maximum(ease(np.abs(behind[0]) / depth, 0.6, 1.0), 1 - over[0])
    rates = clear + _IN_DOUBT_FRONT_PER_SECOND
    at_back = steady("hand behind", (behind[0] > 0) * clear / rates, rates)
    at_back = ease(at_back, 0.2, 0.8)
    backward = (over * np.maximum(depth - behind, 0)).max(axis=0)
    forward = (over * np.maximum(depth + behind, 0)).max(axis=0)
    push = at_back * (backward + forward) - forward
    points[:, WRISTS] += push[..., None] * frame[:, None, 1]


def pose_trunk(
    points: Floats, head_rotation: Floats, figure: Figure, steady: Steady
) -> tuple[Floats, Floats]:
    """The (n, 3) root, and the (n, 8, 4) world rotations of TRUNK_JOINTS."""
    lines = trunk_lines(points)
    pelvis = _pelvis_axes(lines)
    spine = quaternions.multiply(
        quaternions.from_matrix(pelvis.swapaxes(1, 2))[:, None],
        _spine_in_pelvis(lines @ pelvis.swapaxes(1, 2), figure),
    )
    matrices = quaternions.to_matrix(spine)
    hips = (points[:, LEFT_HIP] + points[:, RIGHT_HIP]) / 2
    chest = hips + figure.lengths_m[:, CHEST, None] * (_SHARES @ matrices[..., 2])
    in_chest = (points[:, HEAD : SHOULDERS.stop] - chest[:, None]) @ matrices[:, -1]

    turns = np.zeros((len(points), 4, 3))
    turns[:, :2] = _neck_and_head(in_chest[:, 0], spine[:, -1], head_rotation, figure, steady)
    outward = np.abs(in_chest[:, 1:, 0] - figure.offsets[:, _CLAVICLES, 0])
    shrug = np.arctan2(in_chest[:, 1:, 1:] * (-1.0, 1.0), outward[..., None])
    turns[:, 2:, 1:] = figure.ranges.limit("clavicle", shrug)[..., ::-1] * -OUTWARD[:, None]
    upper = quaternions.multiply(spine[:, -1:], quaternions.from_rotation_vector(turns))
    root = hips - figure.offsets[:, _LEFT_UP_LEG, 2:] * pelvis[:, 2]
    return root, np.concatenate([spine, upper], axis=1)


def _pelvis_axes(lines: Floats) -> Floats:
    axes = np.empty((len(lines), 3, 3))
    left = axes[:, 0] = lines[:, 1]
    back = unit_or_zero(cross(lines[:, 2], left))
    up = cross(left, back)
    lag = _PELVIS_LAG * back[:, 2:]
    cosine, sine = np.cos(lag), np.sin(lag)
    axes[:, 1] = cosine * back - sine * up
    axes[:, 2] = cosine * up + sine * back
    return axes


def _spine_in_pelvis(lines: Floats, figure: Figure) -> Floats:
    shoulders, up = lines[:, 0], lines[:, 2]
    # Undo the bend, along its shortest arc, to see the twist alone.
    halfway = up + Z_AXIS
    shoulders = shoulders - (dot(shoulders, halfway) / (halfway[:, 2] + TINY))[:, None] * halfway
    angles = np.empty((len(lines), 1, 3))
    angles[:, 0, :2] = np.arctan2(up[:, 1::-1] * (-1.0, 1.0), up[:, 2:])
    angles[:, 0, 2] = np.arctan2(shoulders[:, 1], shoulders[:, 0])
    angles = figure.ranges.limit("spine", angles)
    bends = quaternions.from_rotation_vector(angles * (1.0, 1.0, 0.0) * _BENDS[:, None])
    return quaternions.multiply(
        bends, quaternions.from_axis_angle(Z_AXIS, angles[..., 2] * _TWISTS)
    )


def _neck_and_head(
    head: Floats, chest: Floats, face: Floats, figure: Figure, steady: Steady
) -> Floats:
    """(n, 2, 3) rotation vectors within the chest."""
    tilt = np.zeros((len(head), 3))
    seen = np.arctan2(head[:, None, 1::-1] * (-1.0, 1.0), head[:, None, 2:])
    tilt[:, :2] = figure.ranges.limit("neck", seen)[:, 0]
    has_face = face.any(axis=1, keepdims=True)
    further = np.zeros_like(tilt)
    if has_face.any():
        turn = quaternions.to_rotation_vector(
            quaternions.multiply(quaternions.inverse(chest), face)
        )
        further = has_face * (turn - _OF_SEEN_TILT[1] * tilt)
    rates = np.where(has_face, _FACE_PER_SECOND, _NO_FACE_PER_SECOND)
    further = steady("face", further, rates, _FACE_LEAP)
    turns = _OF_SEEN_TILT * tilt[:, None] + _OF_FACE_TURN * further[:, None]
    return figure.ranges.limit("head", turns)
