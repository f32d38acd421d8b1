"""Hip travel scaled to the character, and leg IK that keeps planted feet planted.

Each ankle has a goal: the performer's, scaled by leg length and moved out to the character's own
stance. The hips give way first, since that costs no angle. The legs take what is left, up to a
limit. Nothing here depends on earlier frames.
"""

from dataclasses import dataclass
from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.poses import Poses, world_from_local
from ...body.skeleton import MEAN_OFFSETS, PARENTS, joints, leg_length_m, rest_positions
from ...maths import quaternions
from ...maths.vectors import TINY, Z_AXIS, cross, dot, length, unit_or_zero
from .planning.figure import HIPS, Figure
from .settings import CharacterSettings

# By side: the joints at the ends of pelvis, thigh, shin and foot, and the joints that turn those.
_ENDS: Final = joints("UpLeg", "Leg", "Foot", "ToeBase").reshape(4, 2).T
_TURNERS: Final = PARENTS[_ENDS]
_LEG_TURNERS: Final = _TURNERS[:, :3]
_HUMAN_LEG_M: Final = float(leg_length_m(MEAN_OFFSETS))
_HUMAN_HEIGHT_M: Final = float(np.ptp(rest_positions(MEAN_OFFSETS)[:, 2]))
_HUMAN_HIP_WIDTH: Final = float(MEAN_OFFSETS[_ENDS[0, 0], 0]) / _HUMAN_LEG_M
_FLAT: Final = np.array([1.0, 1.0, 0.0])
# From a foot's sideways axis to the matrix of its heading, less the vertical part.
_HEADING: Final = np.array([[1, 0, 0, 0, 1, 0, 0, 0, 0], [0, -1, 0, 1, 0, 0, 0, 0, 0]], float)
# Heights in leg lengths: a foot counts as planted below the first, and as free above the second.
_PLANTED_BELOW, _FREE_ABOVE = 0.04, 0.16
_HEEL_UP_AT: Final = 0.04
_TOE_DOWN_AT: Final = 0.2  # the sine of the foot's pitch
_MOST_SWAY: Final = 0.15  # of the leg: how far the hips leave their path to spare the legs
_KNEE_BIAS: Final = 0.1  # of the thigh: which way a straight knee will bend


@dataclass(frozen=True, eq=False)
class Legs:
    """One character's legs, by side. All may have a leading axis of characters."""

    length: Floats  # () thigh and shin
    spans: Floats  # (2, 3, 3) in the T-pose: the pelvis to the hip joint, the thigh, the shin
    stance: Floats  # (2, 3) from the pelvis to each ankle, standing
    rise: Floats  # () how much higher the pelvis stands than it rests
    toes: Floats  # (2, 3) from the ankle to the ball of the foot
    has_toes: Floats  # (2,) 1 or 0
    planting: Floats  # () 1 or 0
    hip_levelling: Floats  # () 0 to 1: how far a wide pelvis rolls to keep both feet down
    freedom: Floats  # () the tangent of half the angle by which a leg may be changed

    @staticmethod
    def of(figure: Figure, settings: CharacterSettings) -> "Legs":
        has_legs = figure.has(_ENDS[:, :3]) and figure.has(HIPS)
        spans = figure.segments(_ENDS)
        size = _leg_length(figure, spans)
        if has_legs:
            thighs = figure.heads[figure.bones[_ENDS[:, 0]]] - figure.pelvis
            spans[:, 0] = quaternions.rotate(figure.turns[figure.bones[HIPS]], thighs)
        else:
            spans = MEAN_OFFSETS[_ENDS] * size / _HUMAN_LEG_M
            spans[:, 0] *= _FLAT
        standing = world_from_local(figure.offsets)[_LEG_TURNERS]
        stance = quaternions.rotate(standing, spans[:, :3]).sum(axis=1)
        rise = 0.0
        if has_legs:
            at_rest = figure.heads[figure.bones[_ENDS[:, 2]], 2] - figure.pelvis[2]
            rise = float(at_rest.mean() - stance[:, 2].mean())
            stance[:, 2] = at_rest - rise
        width = float(length(spans[0, 0])) / size / _HUMAN_HIP_WIDTH
        return Legs(
            length=np.array(size),
            spans=spans[:, :3],
            stance=stance,
            rise=np.array(rise),
            toes=spans[:, 3],
            has_toes=(figure.bones[_ENDS[:, 3]] >= 0).astype(float),
            planting=np.array(float(has_legs and settings.plant_feet)),
            hip_levelling=np.clip(np.array(width - 1.5), 0, 1),
            freedom=np.tan(np.array(settings.leg_freedom / 2)),
        )


def _leg_length(figure: Figure, spans: Floats) -> float:
    """Measured where the rig has legs, and otherwise as of a human of its size."""
    if figure.has(_ENDS[:, :3]):
        return float(length(spans[:, 1:3]).sum() / 2)
    if figure.has(_ENDS[:, :2]):
        return float(length(spans[:, 1]).sum())
    return float(np.ptp(figure.heads, axis=0).max() or 1) * _HUMAN_LEG_M / _HUMAN_HEIGHT_M


def stand(legs: Legs, poses: Poses, origins: Floats, squash: Floats, rotations: Floats) -> Floats:
    """Bend the legs in `rotations`, and return (..., 3) how far the pelvis is from its rest.

    `origins` are (..., 3) where on the floor each performer counts as not having moved. `squash`
    is (..., 3, 3), and undoes an uneven object scale.
    """
    offsets = poses.offsets[..., _ENDS, :]
    scale = (2 * legs.length / length(offsets[..., 1:3, :]).sum(axis=(-1, -2)))[..., None]
    offsets = offsets * scale[..., None, None]
    turns = quaternions.to_matrix(poses.rotations[..., _TURNERS, :])
    spans = np.einsum("...ij,...j->...i", turns, offsets)

    # Heights count from the ankles of the standing performer.
    standing = offsets[..., :3, :].sum(axis=-2)
    hips = (poses.root - origins - poses.offsets[..., HIPS, :] * Z_AXIS) * scale
    drop = 0.5 * standing[..., 2].sum(axis=-1)
    ankles = hips[..., None, :] + spans[..., :3, :].sum(axis=-2)
    ankle_lift = (ankles[..., 2] - drop[..., None]) / legs.length[..., None]
    to_pelvis = 0.5 * offsets[..., 0, :].sum(axis=-2)
    pelvis = hips + 0.5 * spans[..., 0, :].sum(axis=-2)

    # The stance turns with each foot, not with the hips, so it holds still while that is planted.
    foot = turns[..., 3, :, :]
    heading = foot[..., :2, 0].dot(_HEADING).reshape(foot.shape)
    heading[..., 2, 2] = 1
    wider = legs.stance - standing + to_pelvis[..., None, :]
    on_toes = np.minimum(foot[..., 2, 1] / _TOE_DOWN_AT, ankle_lift / _HEEL_UP_AT).clip(0, 1)
    shorter = (offsets[..., 3, :] - legs.toes) * (on_toes * legs.has_toes)[..., None]
    goals = ankles - pelvis[..., None, :] + np.einsum("...ij,...j->...i", heading, wider - shorter)
    goals += np.einsum("...ij,...j->...i", foot, shorter)
    goals = goals @ squash.swapaxes(-1, -2)

    toe_lift = (spans[..., 3, 2] - offsets[..., 3, 2]) / legs.length[..., None]
    lift = ankle_lift + np.minimum(toe_lift, 0)
    planted = ((_FREE_ABOVE - lift) / (_FREE_ABOVE - _PLANTED_BELOW)).clip(0, 1)
    planted = np.maximum(planted, poses.contacts.max(axis=-1)) * legs.planting[..., None]

    pelvis -= to_pelvis * Z_AXIS
    pelvis = np.einsum("...ij,...j->...i", squash, pelvis)
    pelvis[..., 2] += legs.rise
    return pelvis + _reach(legs, goals, planted, rotations)


def _reach(legs: Legs, goals: Floats, planted: Floats, rotations: Floats) -> Floats:
    """Turn pelvis, thighs and shins towards (..., 2, 3) goals; return how far the pelvis gives."""
    before = rotations[..., _LEG_TURNERS, :]
    turns = quaternions.to_matrix(before)
    spans = np.einsum("...ij,...j->...i", turns, legs.spans)
    misses = goals - spans.sum(axis=-2)
    weights = planted[..., None]
    give = (misses * weights).sum(axis=-2) / np.maximum(weights.sum(axis=-2), 1)
    sway = length(give[..., :2]) / (_MOST_SWAY * legs.length)
    give[..., :2] *= (1 + sway**4)[..., None] ** -0.25
    misses = (misses - give[..., None, :]) * weights

    wanted = spans.copy()
    roll = (misses[..., 0, 2] - misses[..., 1, 2]) * planted.prod(axis=-1) * legs.hip_levelling
    lift = roll[..., None] * (0.5, -0.5)
    wanted[..., 0, 2] += lift
    misses[..., 2] -= lift

    thigh, shin = spans[..., 1, :], spans[..., 2, :]
    leg = thigh + shin
    both = np.stack([leg, leg + misses])
    distance = np.maximum(length(both), TINY)
    axis = both / distance[..., None]
    sizes = length(legs.spans)
    thigh_size, shin_size = sizes[..., 1], sizes[..., 2]
    reach = np.minimum(distance, thigh_size + shin_size)
    along = (thigh_size**2 - shin_size**2) / (2 * reach) + reach / 2
    out = np.sqrt(np.maximum(thigh_size**2 - along**2, 0))
    knee = thigh - along[0, ..., None] * axis[0]
    bend = unit_or_zero(knee - (_KNEE_BIAS * thigh_size)[..., None] * turns[..., 1, :, 1])
    knee += (out[1] - out[0])[..., None] * bend
    wanted[..., 1, :] = knee + (along[1] - dot(knee, axis[1]))[..., None] * axis[1]
    wanted[..., 2, :] = reach[1, ..., None] * axis[1] - wanted[..., 1, :]

    # Shortest arcs, not yet of unit length: w is 1, so the rest is the tangent of half the angle.
    arcs = np.ones((*spans.shape[:-1], 4))
    cosines = np.maximum(sizes * length(wanted) + dot(spans, wanted), TINY)
    tangents = cross(spans, wanted) / cosines[..., None]
    largest = np.maximum(length(tangents[..., 1:, :]).max(axis=-1), TINY)
    arcs[..., 1:] = tangents
    arcs[..., 1:, 1:] *= np.minimum(legs.freedom[..., None] / largest, 1)[..., None, None]
    rotations[..., _LEG_TURNERS, :] = quaternions.multiply(unit_or_zero(arcs), before)
    return give
