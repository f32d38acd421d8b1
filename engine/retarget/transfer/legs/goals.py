"""Where the performer's legs ask the character's pelvis and ankles to be."""

from typing import Final

import numpy as np

from ....arrays import Floats
from ....body.poses import Poses
from ....maths.vectors import Z_AXIS
from ..planning.figure import ALONG_THE_FLOOR, HIPS
from .build import ENDS, Legs
from .pairs import apart, matrix_of, on_each_side

# Heights in legs: a foot counts as planted below the first, and as free above the second.
_PLANTED_BELOW, _FREE_ABOVE = 0.04, 0.16
_LANDING: Final = _FREE_ABOVE - _PLANTED_BELOW
_HEEL_UP_AT: Final = 0.04
_TOE_DOWN_AT: Final = 0.2  # the sine of the foot's pitch

_MEASURED: Final = np.append(ENDS, HIPS)
_SQUARES_BY_BONE: Final = np.eye(len(_MEASURED))[:, 2:6].repeat(3, axis=0)  # thighs and shins
_QUARTER_TURN: Final = on_each_side(np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 0]]))
_UPRIGHT: Final = np.tile(Z_AXIS, (1, 2))


def _measures(performer: Floats) -> list[Floats]:
    """From the performer's turned spans, unturned offsets and root."""
    spans, offsets = performer[:, :48].reshape(-1, 2, 4, 2, 3).transpose(1, 2, 0, 3, 4)
    hips = (performer[:, 51:] - performer[:, 48:51] * Z_AXIS)[:, None]
    standing, ankles = offsets[:3].sum(axis=0), hips + spans[:3].sum(axis=0)
    pelvis, to_pelvis = hips + _midway(spans[0]), _midway(offsets[0])
    # Heights count from those of the standing performer.
    ankle_lift = (ankles - _midway(standing))[..., 2:]
    toe_lift = ankle_lift + (spans[3] - offsets[3])[..., 2:]
    return [
        pelvis - to_pelvis * Z_AXIS,
        ankles - pelvis,
        standing - to_pelvis,
        spans[3],
        offsets[3],
        ankle_lift / _HEEL_UP_AT,
        ankle_lift / _LANDING,
        toe_lift / _LANDING,
    ]


def _midway(sides: Floats) -> Floats:
    return sides.mean(axis=1, keepdims=True)


def _foot_angles(matrices: Floats) -> list[Floats]:
    """The cosine and sine of the heading of each foot's sideways axis, and the foot's pitch."""
    feet = matrices.reshape(-1, 2, 3, 3, 1)
    return [feet[:, :, 0, 0] * ALONG_THE_FLOOR, feet[:, :, 1, 0], feet[:, :, 2, 1] / _TOE_DOWN_AT]


_MEASURES: Final = matrix_of(_measures, 54)
_FOOT_ANGLES: Final = matrix_of(_foot_angles, 18)
_HEELS_AND_TOES: Final = matrix_of(lambda each: [each[:, ::2, None], each[:, 1::2, None]], 4)
_HALF_SUM: Final = np.full((4, _MEASURES.shape[1]), 0.5)


def find_goals(
    legs: Legs, poses: Poses, origins: Floats, turns: Floats, turned_toes: Floats
) -> tuple[Floats, Floats, Floats]:
    """Pairs: the pelvis's move, the way from there to each ankle, and how planted that is, 0 to 1.

    `turns` are the performer's (poses, 10, 3, 3) at TURNERS. `turned_toes` are the character's.
    """
    count = len(turns)
    offsets = poses.offsets.take(_MEASURED, 1)
    spans = (turns[:, :8] @ offsets[:, :8, :, None]).reshape(count, -1)
    offsets = offsets.reshape(count, -1)
    leg_m = np.sqrt((offsets * offsets).dot(_SQUARES_BY_BONE)).dot(_HALF_SUM)
    measures = np.concatenate((spans, offsets, poses.root - origins), 1).dot(_MEASURES) / leg_m
    pelvis, ankles, stance, turned_foot, foot, heel_up, ankle_lift, toe_lift = apart(measures)
    cosine, sine, toe_down = apart(turns[:, 6:8].reshape(count, -1).dot(_FOOT_ANGLES))

    # On its toes, a foot that is shorter than the performer's keeps its ball in place instead.
    on_toes = np.minimum(np.maximum(np.minimum(toe_down, heel_up), 0.0), legs.has_toes)
    wider = legs.stance - stance + (legs.toes - foot) * on_toes
    # The stance turns with each foot, not with the hips, so it holds still while that is planted.
    goals = ankles + wider * (cosine + _UPRIGHT) + wider.dot(_QUARTER_TURN) * sine
    goals += (turned_foot - turned_toes) * on_toes

    heels, toes = apart(poses.contacts.reshape(count, -1).dot(_HEELS_AND_TOES))
    is_low = _FREE_ABOVE / _LANDING - np.minimum(ankle_lift, toe_lift)
    return pelvis, goals, np.minimum(np.maximum(np.maximum(heels, toes), is_low), legs.planting)
