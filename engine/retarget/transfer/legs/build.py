"""How one character's legs are built."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from ....arrays import Floats
from ....body.poses import world_from_local
from ....body.skeleton import MEAN_OFFSETS, PARENTS, joints, leg_length_m, rest_positions
from ....maths import quaternions
from ....maths.vectors import TINY, Y_AXIS, length
from ..planning.figure import ALONG_THE_FLOOR, HIPS, Figure
from ..settings import CharacterSettings

# By part, then by side: the joints at the ends of pelvis, thigh, shin and foot.
ENDS: Final = joints("UpLeg", "Leg", "Foot", "ToeBase").reshape(4, 2)
# The joints that turn each of `Legs.spans`.
TURNERS: Final = PARENTS[ENDS[[0, 1, 2, 3, 1]]].ravel()

_HUMAN_LEG_M: Final = float(leg_length_m(MEAN_OFFSETS))
_HUMAN_HEIGHT_M: Final = float(np.ptp(rest_positions(MEAN_OFFSETS)[:, 2]))
_HUMAN_HIP_WIDTH: Final = float(MEAN_OFFSETS[ENDS[0, 0], 0]) / _HUMAN_LEG_M
_KNEE_BIAS: Final = 0.1  # of the thigh: which way a straight knee will bend


@dataclass(frozen=True, eq=False)
class Legs:
    """Pairs, (6,), unless a shape is given. `stacked` adds a leading axis of characters."""

    # (10, 3, 1) in the T-pose, by part and side: the pelvis to the hip joint, the thigh, the shin,
    # the ankle to the ball of the foot, and a little way ahead of the knee
    spans: Floats
    sizes: Floats  # (18,) of the first three
    toes: Floats  # the fourth
    has_toes: Floats  # 1 or 0
    stance: Floats  # from the pelvis to each ankle, standing
    planting: Floats  # 1 or 0
    hip_levelling: Floats  # 0 to 1: how far a wide pelvis rolls to keep both feet down
    freedom: Floats  # the tangent of half the angle by which a leg may be changed
    # These three are (12,), for the leg as it is and as it is to be.
    longest: Floats  # thigh plus shin
    thigh_squared: Floats
    half_difference: Floats  # between the squares of thigh and shin
    # The pelvis travels by the first times its move in legs, plus the second. Both are (3,), in
    # the figure's units, and zero with hip movement off.
    stride: Floats
    rise: Floats  # how much higher it stands than it rests

    @staticmethod
    def of(figure: Figure, settings: CharacterSettings) -> "Legs":
        has_legs = figure.has(ENDS[:3]) and figure.has(HIPS)
        spans = figure.segments(ENDS)
        leg = _leg_length(figure, spans)
        if has_legs:
            thighs = figure.heads[figure.bones[ENDS[0]]] - figure.pelvis
            spans[0] = quaternions.rotate(figure.turns[figure.bones[HIPS]], thighs)
        else:
            spans = MEAN_OFFSETS[ENDS] * leg / _HUMAN_LEG_M
            spans[0] *= ALONG_THE_FLOOR
        standing = world_from_local(figure.offsets)[PARENTS[ENDS[:3]]]
        stance = quaternions.rotate(standing, spans[:3]).sum(axis=0)
        rise = 0.0
        if has_legs:
            at_rest = figure.heads[figure.bones[ENDS[2]], 2] - figure.pelvis[2]
            rise = float(at_rest.mean() - stance[:, 2].mean())
            stance[:, 2] = at_rest - rise
        spans /= leg
        pelvis, thigh, shin = sizes = length(spans[:3]).repeat(3, axis=1)
        ahead = -_KNEE_BIAS * thigh.reshape(1, 2, 3) * Y_AXIS
        travels = settings.parts.hip_movement
        return Legs(
            spans=np.concatenate([spans, ahead]).reshape(-1, 3, 1),
            sizes=sizes.ravel(),
            toes=spans[3].ravel(),
            has_toes=(figure.bones[ENDS[3]] >= 0).repeat(3).astype(float),
            stance=stance.ravel() / leg,
            planting=np.full(6, float(has_legs and settings.plant_feet)),
            hip_levelling=np.full(6, np.clip(pelvis[0] / _HUMAN_HIP_WIDTH - 1.5, 0, 1)),
            freedom=np.full(6, max(np.tan(settings.leg_freedom / 2), TINY)),
            longest=np.tile(thigh + shin, 2),
            thigh_squared=np.tile(thigh**2, 2),
            half_difference=np.tile((thigh**2 - shin**2) / 2, 2),
            stride=np.full(3, leg * travels),
            rise=np.array([0.0, 0.0, rise * travels]),
        )


def _leg_length(figure: Figure, spans: Floats) -> float:
    """Measured where the rig has legs, and otherwise as of a human of its size."""
    if figure.has(ENDS[:3]):
        return float(length(spans[1:3]).sum() / 2)
    if figure.has(ENDS[:2]):
        return float(length(spans[1]).sum())
    return float(np.ptp(figure.heads, axis=0).max() or 1) * _HUMAN_LEG_M / _HUMAN_HEIGHT_M
