"""Keeping a limb's motion off its locked dials: twist goes to twist bones, elbows are hinges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.names import SIDES
from ...maths.quaternions import (
    IDENTITY,
    from_axis_angle,
    from_rotation_vector,
    inverse,
    multiply,
    rotate,
    shortest_arc,
    to_matrix,
    twist_angle,
)
from ...maths.vectors import Y_AXIS, cross, dot, unit_or_zero, without_part_along
from .dials import in_axes, to_dials
from .figure import Figure

_LIMBS: Final = (("Arm", "ForeArm", "Hand"), ("UpLeg", "Leg", "Foot"))
# Twist axes miss their bones by a degree or two, so twist and aim are solved in turns.
_ROUNDS: Final = 3
# The sine of the bend below which a limb is too straight to show the plane of its hinge.
_NEARLY_STRAIGHT: Final = 0.1
_WEIGHTS: Final = (1.0, 1.0, 0.05)  # of each bone's direction, and of keeping the hinge's plane


@dataclass(frozen=True, eq=False)
class _Segment:
    """One half of a limb. Its twist is on `twister`, which may be `bone` itself."""

    bone: int
    twister: int
    twist_axis: Floats
    before_twist: Floats
    after_twist: Floats

    @staticmethod
    def of(figure: Figure, bone: int, end: int) -> "_Segment":
        order, between = figure.bones[bone].order, figure.chain(bone, end)[:-1]
        twister = between[0] if between and order[2] in figure.bones[bone].locked else bone
        heads = figure.heads
        axis = _dial_axis(figure, bone, order[2])
        return _Segment(
            bone, twister, axis, heads[twister] - heads[bone], heads[end] - heads[twister]
        )

    def direction(self, twist: Floats) -> Floats:
        """From the bone to its end, within the bone before it twists."""
        return unit_or_zero(self.before_twist + rotate(twist, self.after_twist))

    def twisted_direction(self, twist: Floats) -> Floats:
        """The same, within the bone once it has twisted."""
        return unit_or_zero(rotate(inverse(twist), self.before_twist) + self.after_twist)

    def store(self, local: Floats, whole: Floats, twist: Floats) -> None:
        local[:, self.bone] = whole
        if self.twister != self.bone:
            local[:, self.bone], local[:, self.twister] = multiply(whole, inverse(twist)), twist


def respect_locks(figure: Figure, local: Floats) -> None:
    """Change (frames, bones, 4) local rotations so that the pose needs no locked dial."""
    for side in SIDES:
        for limb in _LIMBS:
            upper, lower, end = (figure.bone_of[side + joint] for joint in limb)
            if figure.bones[upper].locked or figure.bones[lower].locked:
                segments = _Segment.of(figure, upper, lower), _Segment.of(figure, lower, end)
                _solve_limb(figure, *segments, end, local)


def _solve_limb(figure: Figure, upper: _Segment, lower: _Segment, end: int, local: Floats) -> None:
    """Rotations and aims here are within the limb's parent."""
    top = local[:, upper.bone].copy()
    bottom = wanted_bottom = multiply(top, local[:, lower.bone])
    wanted_end = multiply(bottom, local[:, end])
    upper_twist = lower_twist = IDENTITY
    upper_aim = rotate(top, upper.direction(upper_twist))
    lower_aim = rotate(bottom, lower.direction(lower_twist))
    hinge = _hinge_or_none(figure, lower)
    if hinge is not None:
        top = multiply(_into_plane_of_bend(rotate(top, hinge), upper_aim, lower_aim), top)
        aims = np.stack([upper_aim, lower_aim, rotate(top, hinge)], axis=1)
    for _ in range(_ROUNDS):
        along_upper = upper.twisted_direction(upper_twist)
        if hinge is None:
            top = multiply(shortest_arc(rotate(top, along_upper), upper_aim), top)
        else:
            aims_in_top = (aims @ to_matrix(top)).swapaxes(0, 1)
            along_lower = lower.direction(lower_twist)
            bend = _turn_about(hinge, along_lower, aims_in_top[1])
            have = along_upper, rotate(bend, along_lower), hinge
            top = multiply(top, _best_small_turn(have, aims_in_top))
            bent = multiply(top, bend)
            angle = twist_angle(multiply(inverse(bent), wanted_bottom), lower.twist_axis)
            lower_twist = from_axis_angle(lower.twist_axis, angle)
            bottom = multiply(bent, lower_twist)
        upper_twist = _last_dial(figure, upper, top)
    within_top = multiply(inverse(top), bottom)
    upper.store(local, top, upper_twist)
    lower.store(
        local, within_top, _last_dial(figure, lower, within_top) if hinge is None else lower_twist
    )
    local[:, end] = multiply(inverse(bottom), wanted_end)


def _dial_axis(figure: Figure, bone: int, letter: str) -> Floats:
    return rotate(figure.dial_axes[bone], np.eye(3)["XYZ".index(letter)])


def _last_dial(figure: Figure, segment: _Segment, rotations: Floats) -> Floats:
    own = in_axes(rotations, figure.dial_axes[segment.bone])
    return from_axis_angle(
        segment.twist_axis, to_dials(own, figure.bones[segment.bone].order)[:, 2]
    )


def _hinge_or_none(figure: Figure, lower: _Segment) -> Floats | None:
    """The axis about which a positive turn bends an elbow forward, or a knee back."""
    bone = figure.bones[lower.bone]
    if bone.order[1] not in bone.locked:
        return None
    axis = _dial_axis(figure, lower.bone, bone.order[0])
    bends_back = dot(cross(axis, lower.after_twist), Y_AXIS) > 0
    return axis if bends_back == bone.joint.endswith("Leg") else -axis


def _into_plane_of_bend(hinge: Floats, upper: Floats, lower: Floats) -> Floats:
    """The roll of the upper bone after which a sideways bend is a plain one."""
    hinge = unit_or_zero(without_part_along(hinge, upper))
    forward = np.maximum(dot(lower, cross(hinge, upper)), 0.0)
    return from_axis_angle(upper, np.arctan2(dot(lower, hinge), forward + _NEARLY_STRAIGHT))


def _turn_about(axis: Floats, start: Floats, goal: Floats) -> Floats:
    cosine = dot(without_part_along(start, axis), goal)
    return from_axis_angle(axis, np.arctan2(dot(cross(axis, start), goal), cosine))


def _best_small_turn(have: Sequence[Floats], wanted: Floats) -> Floats:
    """One Gauss-Newton step that turns upper bone, lower bone and hinge towards their aims.

    `wanted` is (3, frames, 3). The frames come last in the sums, which are then several times
    quicker than a stack of 3 by 3 matrices.
    """
    stiffness = np.tile(sum(_WEIGHTS) * np.eye(3)[..., None], wanted.shape[1])
    torque = np.zeros(stiffness.shape[1:])
    for weight, way, aim in zip(_WEIGHTS, have, wanted, strict=True):
        column = np.atleast_2d(way).T.copy()
        stiffness -= weight * column * column[:, None]
        torque += weight * _crossed(column, aim.T)
    # Cramer's rule
    cofactors = np.array([_crossed(stiffness[row - 2], stiffness[row - 1]) for row in range(3)])
    turn = (cofactors * torque).sum(axis=1) / (cofactors[0] * stiffness[0]).sum(axis=0)
    return from_rotation_vector(turn.T)


def _crossed(a: Floats, b: Floats) -> Floats:
    """The cross product of (3, frames) columns."""
    return np.array([a[row - 2] * b[row - 1] - a[row - 1] * b[row - 2] for row in range(3)])
