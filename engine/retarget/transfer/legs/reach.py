"""Turning pelvis, thighs and shins so that the ankles reach their goals."""

from typing import Final

import numpy as np

from ....arrays import Floats
from ....body.poses import Poses
from ....maths import quaternions
from ....maths.vectors import TINY, Z_AXIS
from .build import TURNERS, Legs
from .goals import find_goals
from .pairs import OTHER_SIDE, SUM_OF_SIDES, apart, crosses, dots, lengths, on_each_side

_MOST_SWAY: Final = 0.15  # in legs: how far the hips leave their path to spare the legs
_BENT: Final = TURNERS[:6]
_SWAY_SQUARED: Final = on_each_side(np.outer([1, 1, 0], [1, 1, 0]) / _MOST_SWAY**2)
_HALF_STEP: Final = on_each_side(np.diag(Z_AXIS)) @ (np.eye(6) - OTHER_SIDE) / 2
# Each part of six vectors times each part of its own quaternion, and how those sum to products.
_OF_TANGENT: Final = np.arange(18).repeat(4)
_OF_ROTATION: Final = np.arange(24).reshape(6, 4).repeat(3, axis=0).ravel()
_PRODUCTS: Final = np.kron(
    np.eye(6), quaternions.multiply(np.eye(4)[1:, None], np.eye(4)).reshape(12, 4)
)
_SUMS_OF_FOUR: Final = np.kron(np.eye(6), np.ones((4, 4)))


def stand(
    legs: Legs,
    poses: Poses,
    origins: Floats,
    squash: Floats | None,
    rotations: Floats,
    *,
    is_as_performed: bool,
) -> Floats:
    """Bend the legs in (poses, joints, 4) `rotations`; return (poses, 3) the pelvis's travel.

    `origins` are where on the floor each performer counts as not having moved. `squash` is
    (characters, 3, 3), and undoes an uneven object scale.
    """
    before = rotations.take(TURNERS, 1)
    performed = turns = quaternions.to_matrix(before)
    if not is_as_performed:
        performed = quaternions.to_matrix(poses.rotations.take(TURNERS, 1))
    spans = (turns @ legs.spans).reshape(len(turns), -1)
    hip, thigh, shin, toes, ahead = apart(spans)
    pelvis, goals, planted = find_goals(legs, poses, origins, performed, toes)
    if squash is not None:
        pelvis, goals = _squashed(squash, pelvis), _squashed(squash, goals)

    leg = thigh + shin
    misses = goals - hip - leg
    give = _given_by_the_hips(misses, planted)
    misses = (misses - give) * planted
    lift = misses.dot(_HALF_STEP) * planted * planted.dot(OTHER_SIDE) * legs.hip_levelling
    wanted = (hip + lift, *_bent_to(legs, thigh, leg, leg + misses - lift, ahead))
    tangents = _limited_arcs(legs, spans[:, :18], np.concatenate(wanted, 1))
    rotations[:, _BENT] = _turned_by(tangents, before)
    return (pelvis + give)[:, :3] * legs.stride + legs.rise


def _squashed(squash: Floats, pair: Floats) -> Floats:
    return (pair.reshape(-1, 2, 3) @ squash.swapaxes(1, 2)).reshape(-1, 6)


def _given_by_the_hips(misses: Floats, planted: Floats) -> Floats:
    give = (misses * planted).dot(SUM_OF_SIDES) / np.maximum(planted.dot(SUM_OF_SIDES), 1.0)
    sway = (give * give).dot(_SWAY_SQUARED)
    return give / np.sqrt(np.hypot(sway, 1.0))


def _bent_to(
    legs: Legs, thigh: Floats, leg: Floats, goal: Floats, ahead: Floats
) -> tuple[Floats, Floats]:
    """The thigh and shin that reach from the hip joint to `goal`, with the knee much as it is."""
    both = np.concatenate((leg, goal), 1)
    distances = lengths(both)
    axes, reaches = both / distances, np.minimum(distances, legs.longest)
    # By the law of cosines, the knee is this far along the leg's axis, and this far out from it.
    along = legs.half_difference / reaches + reaches * 0.5
    out = np.sqrt(np.maximum(legs.thigh_squared - along * along, 0.0))
    knee = thigh - (along * axes)[:, :6]
    bend, axis = knee + ahead, axes[:, 6:]
    knee += (out[:, 6:] - out[:, :6]) * bend / lengths(bend)
    thigh = knee + (along[:, 6:] - dots(knee, axis)) * axis
    return thigh, reaches[:, 6:] * axis - thigh


def _limited_arcs(legs: Legs, spans: Floats, wanted: Floats) -> Floats:
    """The shortest allowed turns from three pairs to three others, as axis * tan(angle / 2)."""
    cosines = np.maximum(legs.sizes * lengths(wanted) + dots(spans, wanted), TINY)
    tangents = crosses(spans, wanted) / cosines
    sizes = np.sqrt(dots(tangents, tangents))
    share = legs.freedom / np.maximum(np.maximum(sizes[:, 6:12], sizes[:, 12:]), legs.freedom)
    tangents[:, 6:] *= np.concatenate((share, share), 1)
    return tangents


def _turned_by(tangents: Floats, rotations: Floats) -> Floats:
    """(poses, 6, 4): for the first six of `rotations`, q + t q brought to unit length."""
    before = rotations.reshape(len(rotations), -1)[:, :24]
    turned = before + (tangents.take(_OF_TANGENT, 1) * before.take(_OF_ROTATION, 1)).dot(_PRODUCTS)
    return (turned / np.sqrt((turned * turned).dot(_SUMS_OF_FOUR))).reshape(-1, 6, 4)
