"""Placing a figure of other proportions so that its feet go where the performer's went."""

from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.names import SIDES
from ...body.poses import Poses
from ...body.skeleton import PARENTS, joints, leg_length_m, rest_positions
from ...maths import quaternions
from ...maths.vectors import TINY, X_AXIS, cross, dot, length, unit_or_zero
from .figure import Figure

# The legs may give this much for the feet's sake. More would change the look of the pose.
_MAX_LEG_CHANGE: Final = np.radians(4.0)
# A straight knee cannot lengthen its leg, and would pop if it tried. As a share of the leg.
_KNEE_DAMPING: Final = 0.05

_THIGHS, _KNEES, _ANKLES, _BALLS = map(joints, ("UpLeg", "Leg", "Foot", "ToeBase"))


def ground(figure: Figure, poses: Poses, world: dict[int, Floats]) -> Floats:
    """The (frames, 3) hips. The legs in `world`, (frames, 4) by bone, are adjusted."""
    thighs, shins, feet = (
        [figure.bone_of[side + kind] for side in SIDES] for kind in ("UpLeg", "Leg", "Foot")
    )
    thigh_turns, shin_turns, foot_turns = (
        np.stack([world[bone] for bone in pair], axis=1) for pair in (thighs, shins, feet)
    )
    heads, offsets = figure.heads, poses.offsets[0]
    thigh_rest, shin_rest = heads[shins] - heads[thighs], heads[feet] - heads[shins]
    leg_m = float((length(thigh_rest) + length(shin_rest)).mean())
    scale = leg_m / max(float(leg_length_m(offsets)), TINY)
    performer_thighs, performer_ankles = (scale * places for places in _thighs_and_ankles(poses))

    sole_heights = performer_ankles[..., 2] - scale * _ankle_above_sole(
        poses.rotations[:, _ANKLES], rest_positions(offsets)[_ANKLES], offsets[_BALLS]
    )
    # The soles are flat and on the floor once any spread of the zero pose's legs is undone.
    closing = quaternions.inverse(figure.turns)
    ankles = heads[thighs] + quaternions.rotate(closing[thighs], thigh_rest)
    ankles += quaternions.rotate(closing[shins], shin_rest)
    balls = quaternions.rotate(closing[feet], np.array([figure.span(foot) for foot in feet]))
    from_flat = quaternions.multiply(foot_turns, figure.turns[feet])
    goals = performer_ankles.copy()
    goals[..., 2] = sole_heights + _ankle_above_sole(from_flat, ankles, balls)

    pelvis = world[figure.bone_of["Hips"]][:, None]
    sockets = quaternions.rotate(pelvis, heads[thighs] - figure.head_of("Hips"))
    thigh, shin = (
        quaternions.rotate(thigh_turns, thigh_rest),
        quaternions.rotate(shin_turns, shin_rest),
    )
    hips = (performer_thighs - sockets).mean(axis=1)
    hips[:, 2] = (goals - sockets - thigh - shin)[..., 2].mean(axis=1)
    knee_axes = quaternions.rotate(poses.rotations[:, _THIGHS], X_AXIS)
    swing, both = _reaching(thigh, shin, knee_axes, goals - sockets - hips[:, None], leg_m)
    for bones, change, turns in ((thighs, swing, thigh_turns), (shins, both, shin_turns)):
        world.update(zip(bones, quaternions.multiply(change, turns).swapaxes(0, 1), strict=True))

    thigh, shin = quaternions.rotate(swing, thigh), quaternions.rotate(both, shin)
    too_high = (hips[:, None] + sockets + thigh + shin - goals)[..., 2]
    hips[:, 2] -= (sole_heights + too_high).min(axis=1) - sole_heights.min(axis=1)
    return hips


def _thighs_and_ankles(poses: Poses) -> tuple[Floats, Floats]:
    """(frames, 2, 3) each: all that is needed of `poses.positions()`, in a tenth of its time."""
    pelvis, thigh, shin = (
        quaternions.rotate(poses.rotations[:, PARENTS[ends]], poses.offsets[:, ends])
        for ends in (_THIGHS, _KNEES, _ANKLES)
    )
    thighs = poses.root[:, None] + pelvis
    return thighs, thighs + thigh + shin


def _ankle_above_sole(rotations: Floats, rest_ankles: Floats, to_balls: Floats) -> Floats:
    """(frames, 2) how far each ankle is above the lower of its heel and ball."""
    heels = rest_ankles * (0, 0, -1)
    points = (heels, heels + to_balls * (1, 1, 0))
    return -np.minimum(*(quaternions.rotate(rotations, point)[..., 2] for point in points))


def _reaching(
    thigh: Floats, shin: Floats, knee_axes: Floats, reach: Floats, leg_m: float
) -> tuple[Floats, Floats]:
    """The turns of thigh and shin that bring their sum towards `reach`."""
    leg = thigh + shin
    metres_per_radian = dot(unit_or_zero(leg), cross(knee_axes, shin))
    damped = metres_per_radian / (metres_per_radian**2 + (_KNEE_DAMPING * leg_m) ** 2 + TINY)
    bend = quaternions.from_axis_angle(knee_axes, (length(reach) - length(leg)) * damped)
    bent_leg = thigh + quaternions.rotate(bend, shin)
    swing = quaternions.shortest_arc(unit_or_zero(bent_leg), unit_or_zero(reach))
    both = quaternions.multiply(swing, bend)
    largest = np.maximum(quaternions.angle_of(swing), quaternions.angle_of(both))
    share = _MAX_LEG_CHANGE / np.maximum(largest, _MAX_LEG_CHANGE)
    return (
        quaternions.slerp(quaternions.IDENTITY, swing, share),
        quaternions.slerp(quaternions.IDENTITY, both, share),
    )
