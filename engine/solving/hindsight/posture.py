"""Small slants of the trunk and knees, which are as often the sensor's as the performer's."""

from typing import Final

import numpy as np

from ...arrays import Floats
from ...maths.vectors import cross, dot, unit_or_zero, without_part_along
from ..model.parts.axes import trunk_lines
from ..model.sliders import jitter_scale
from ..sensing.landmarks import ANKLES, CHEST, HIPS, KNEES, OUTWARD, POINT, SHOULDERS
from ..sensing.noise import likeliest_moves
from ..settings import SmoothingSettings

_SHOULDER_LINE: Final = OUTWARD @ POINT[SHOULDERS]
_HIP_LINE: Final = OUTWARD @ POINT[HIPS]
# Each is zero in a square stance, along its own direction in `without_false_slants`.
_SLANTS: Final = np.array(
    [
        _SHOULDER_LINE,
        _HIP_LINE,
        _SHOULDER_LINE / 2 - _HIP_LINE,
        POINT[SHOULDERS].mean(axis=0) - POINT[CHEST],
        *(POINT[KNEES] - (POINT[HIPS] + POINT[ANKLES]) / 2),
    ]
)
_MOVES: Final = likeliest_moves(_SLANTS)
_FALSE_SHARES: Final = np.array([0.45, 0.45, 0.3, 0.3, 0.35, 0.35])
_SMALL_M: Final = 0.035  # a larger slant is real, and loses no more than one of this size


def without_false_slants(points: Floats, smoothing: SmoothingSettings) -> Floats:
    """(frames, landmarks, 3)."""
    shoulders, hips, up = trunk_lines(points).swapaxes(0, 1)
    left = unit_or_zero(without_part_along(shoulders + hips, up))
    ahead = cross(left, up)
    legs = unit_or_zero(points[:, ANKLES] - points[:, HIPS])
    beside_legs = without_part_along(left[:, None], legs).swapaxes(0, 1)
    directions = np.stack([up, up, ahead, ahead, *beside_legs], axis=1)
    small_m = _SMALL_M * min(jitter_scale(smoothing), 1.0)
    false_m = _FALSE_SHARES * small_m * np.tanh(dot(_SLANTS @ points, directions) / small_m)
    return points - _MOVES @ (false_m[..., None] * directions)
