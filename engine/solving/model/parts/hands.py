"""The forearm's roll and the wrist's bend, from the sensor's hand, hand tip and thumb."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from ....arrays import Floats
from ....body.kinect_joints import kinect_joints
from ....maths import quaternions
from ....maths.vectors import TINY, X_AXIS, length, without_part_along
from ...sensing.landmarks import OUTWARD, or_zero
from ...sensing.sighting import Sighting
from ...settings import RollSettings
from ..curves import ease, wrapped
from ..figure import Figure
from .steady import Steady

_JOINTS: Final = kinect_joints("Wrist", "Hand", "HandTip", "Thumb")
_MIRROR: Final = np.array([[[1.0, 1.0, 1.0]], [[-1.0, 1.0, 1.0]]])
_TELLING_HAND_M: Final = (0.03, 0.12)  # the hand's and the tip's distance from the wrist, summed
_TELLING_THUMB_M: Final = (0.01, 0.035)
_INFERRED_TRUST: Final = 0.15
THUMB_BELOW_PALM: Final = 0.35  # radians
# The sensor often finds the thumb on the wrong edge of the hand. Radians past the limit:
_IMPOSSIBLE_ROLL: Final = (0.8, 0.0)
_ROLL_SECONDS_PER_STEP: Final = 0.06
_QUICKEST_SECONDS: Final = 0.004
_BEND_PER_SECOND: Final = 14.0
_RELAX_PER_SECOND: Final = 1.0
_LEAP: Final = 0.6


@dataclass(frozen=True, eq=False)
class HandSighting:
    directions: Floats  # (n, 2, 2, 3) unit vectors along each hand, and across to its thumb
    trust: Floats  # (n, 2, 2) in each, 0 to 1

    @property
    def thumbs(self) -> Floats:
        return self.directions[:, :, 1] * self.trust[:, :, 1:]


def sight_hands(sighting: Sighting, wrist_confidence: Floats) -> HandSighting:
    joints = sighting.joints[:, _JOINTS].reshape(-1, 4, 2, 3)
    sure = np.where(sighting.tracked[:, _JOINTS], 1.0, _INFERRED_TRUST).reshape(-1, 4, 2)
    spokes = or_zero(joints[:, 1:] - joints[:, :1])
    directions, trust = np.empty((len(joints), 2, 2, 3)), np.empty((len(joints), 2, 2))
    along = spokes[:, 0] + spokes[:, 1]
    size = length(along)
    along = directions[:, :, 0] = along / (size + TINY)[..., None]
    trust[..., 0] = ease(size, *_TELLING_HAND_M) * sure[:, 1] * wrist_confidence
    across = without_part_along(spokes[:, 2], along)
    size = length(across)
    directions[:, :, 1] = across / (size + TINY)[..., None]
    trust[..., 1] = ease(size, *_TELLING_THUMB_M) * sure[:, 3] * trust[..., 0]
    return HandSighting(directions, trust)


def roll_rate(roll: RollSettings) -> float:
    return 1 / (_QUICKEST_SECONDS + _ROLL_SECONDS_PER_STEP * roll.smoothing)


def pose_hands(
    forearms: Floats, hands: HandSighting, roll: RollSettings, figure: Figure, steady: Steady
) -> tuple[Floats, Floats]:
    """From (n, 2, 4) forearms with no roll to the world rotations of forearms and hands."""
    local = hands.directions @ quaternions.to_matrix(forearms) * _MIRROR
    along, thumb = local[:, :, 0], local[:, :, 1]
    # Undo the wrist's bend, along its shortest arc, to see the roll alone.
    thumb = thumb - thumb[..., :1] / (1 + TINY + along[..., :1]) * along
    seen_roll = wrapped(np.arctan2(-thumb[..., 2], -thumb[..., 1]) - THUMB_BELOW_PALM)

    # The bend is steadied before the roll is taken out, so that a bad thumb cannot swing the hand.
    angles, rates = np.empty((2, len(local), 2, 3))
    angles[..., 0] = seen_roll
    angles[..., 1:] = np.arctan2(along[..., :0:-1] * (-1.0, 1.0), np.abs(along[..., :1]))
    past_limit = np.abs(seen_roll) - figure.ranges.widest("forearm_roll")
    rates[..., 0] = roll_rate(roll) * hands.trust[..., 1] * ease(past_limit, *_IMPOSSIBLE_ROLL)
    rates[..., 1:] = _BEND_PER_SECOND * hands.trust[..., :1]
    relaxing = rates + _RELAX_PER_SECOND * (1 - hands.trust[..., (1, 0, 0)]) + TINY
    angles = steady("hands", angles * rates / relaxing, relaxing, _LEAP)

    bend = (angles[..., 1] + 1j * angles[..., 2]) * np.exp(-1j * roll.hand * angles[..., 0])
    angles[..., 1], angles[..., 2] = bend.real, bend.imag
    angles = figure.ranges.limit("hand", angles)
    rolls = np.multiply.outer((roll.forearm, roll.hand), angles[..., 0])
    rolled = quaternions.multiply(forearms, quaternions.from_axis_angle(X_AXIS, rolls))
    wrists = quaternions.from_rotation_vector(angles * (0.0, 1.0, 1.0) * OUTWARD[:, None])
    return rolled[0], quaternions.multiply(rolled[1], wrists)
