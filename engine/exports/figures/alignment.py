"""The constant rotation that takes each bone from a figure's zero pose to the T-pose."""

from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.names import BODY_JOINT_COUNT, FINGERS
from ...body.skeleton import INDEX, PARENTS, rest_positions, tip_offsets
from ...maths import quaternions
from ...maths.vectors import TINY, length, unit_or_zero, without_part_along
from .figure import Figure

_AIMED: Final = ("Arm", "ForeArm", "UpLeg", "Leg")
_MAX_ARCH: Final = np.radians(7.0)
_LEVEL: Final = np.array([1.0, 1.0, 0.0])


def t_pose_from_zero_pose(figure: Figure, performer_offsets: Floats) -> Floats:
    """(bones, 4). The preset's rough turns are undone, then limbs and fingers aimed exactly.

    Spine, neck and collars keep their curve, and soles stay as flat as they rest.
    """
    rough = quaternions.inverse(figure.turns)
    aligned = rough.copy()
    if figure.preset.performer_sized:
        return aligned
    for index, bone in enumerate(figure.bones[1:], 1):
        kind = bone.joint.removeprefix("Left").removeprefix("Right")
        inherits = kind == "Hand" or (bone.turn is None and kind != "Foot")
        start = aligned[figure.parents[index]] if inherits else rough[index]
        span = quaternions.rotate(start, figure.span(index))
        if kind == "Hand":
            correction = _hand_correction(figure, bone.joint, start, performer_offsets)
        elif kind == "Foot":
            correction = _aim(span * _LEVEL, _span(bone.joint, performer_offsets) * _LEVEL)
        elif kind in _AIMED or figure.joints[index] >= BODY_JOINT_COUNT:
            correction = _aim(span, _span(bone.joint, performer_offsets))
        else:
            correction = quaternions.IDENTITY
        aligned[index] = quaternions.multiply(correction, start)
    return aligned


def _span(joint: str, offsets: Floats) -> Floats:
    children = np.flatnonzero(INDEX[joint] == PARENTS)
    return offsets[children[0]] if len(children) else tip_offsets(offsets)[INDEX[joint]]


def _aim(direction: Floats, wanted: Floats) -> Floats:
    if min(length(direction), length(wanted)) < TINY:
        return quaternions.IDENTITY
    return quaternions.shortest_arc(unit_or_zero(direction), unit_or_zero(wanted))


def _hand_correction(figure: Figure, hand: str, start: Floats, offsets: Floats) -> Floats:
    """Point at the middle knuckle, and roll until the row of knuckles lies the same way.

    Knuckles arch above a flat palm by ten degrees on some figures and not at all on others, so
    they are trusted halfway against a palm that lies as flat as the forearm.
    """
    middle, index, pinky = (f"{hand}{finger}1" for finger in ("Middle", "Index", "Pinky"))
    rest = rest_positions(offsets)
    along = unit_or_zero(rest[INDEX[middle]] - rest[INDEX[hand]])
    if not {middle, index, pinky} <= figure.bone_of.keys():
        return _mitten_correction(figure, hand, start, offsets)
    to_knuckle = quaternions.rotate(start, figure.head_of(middle) - figure.head_of(hand))
    aim = _aim(to_knuckle, along)
    row = quaternions.rotate(start, figure.head_of(index) - figure.head_of(pinky))
    across = without_part_along(quaternions.rotate(aim, row), along)
    wanted = without_part_along(rest[INDEX[index]] - rest[INDEX[pinky]], along)
    by_knuckles = quaternions.multiply(_aim(across, wanted), aim)
    flat = _aim(to_knuckle * _LEVEL, along * _LEVEL)
    apart = max(float(quaternions.angle_between(by_knuckles, flat)), TINY)
    return quaternions.slerp(by_knuckles, flat, min(0.5, _MAX_ARCH / apart))


def _mitten_correction(figure: Figure, hand: str, start: Floats, offsets: Floats) -> Floats:
    """With too few knuckles to show its roll: point at those it has, or else along the arm."""
    knuckles = [f"{hand}{finger}1" for finger in FINGERS[1:]]
    played = [INDEX[knuckle] for knuckle in knuckles if knuckle in figure.bone_of]
    wanted = offsets[played or [INDEX[hand]]].mean(axis=0)
    return _aim(quaternions.rotate(start, figure.span(figure.bone_of[hand])), wanted)
