"""What both solvers assume of feet on the floor."""

from typing import Final

import numpy as np

from ...arrays import Floats
from ..sensing.landmarks import ANKLES, HIPS, LANDMARK_COUNT
from .curves import ease
from .figure import Figure

# Within the slack, feet that miss the floor are the ankles' fault; past it, the floor's.
FLOOR_SLACK_M: Final = 0.035
MOST_FLOOR_ERROR_M: Final = 0.12
PIVOT_SLACK: Final = 0.7  # radians that a planted foot's heading may be off before it pivots

_HEEL_NOISE_M: Final = 0.015
_HEEL_DOUBT_M: Final = 0.05
_STANDING_SHARE: Final = 0.97  # of the legs' length
_RUNNING_M_PER_S: Final = (1.5, 0.9)
_FOOT_REALLY_UP_M: Final = (0.28, 0.17)  # in a kick on tiptoe, or sitting on a table

_HIPS_MIDDLE: Final = np.eye(LANDMARK_COUNT)[:, HIPS] @ np.full((2, 2), 0.5)
_OTHER_FOOT: Final = np.array([1, 0])


def hips_rise_m(points: Floats, figure: Figure) -> Floats:
    """(n, 2), alike for both feet: the hips' middle above a flat foot's ankle."""
    return points[..., 2].dot(_HIPS_MIDDLE) - figure.ankle_height_m


def heel_is_down(rise_m: Floats) -> Floats:
    """0 to 1: how far a planted ankle's rise is taken for noise."""
    return ease(rise_m, _HEEL_NOISE_M + _HEEL_DOUBT_M, _HEEL_NOISE_M)


def ankle_rise_m(points: Floats, travel_m_per_s: Floats, figure: Figure) -> Floats:
    """(n, 2) above a flat foot's ankle, given the hips' (n, 1) level speed.

    The sensor often lifts both ankles as somebody stands up. Short of running, both feet can only
    be as far off the floor as the hips are above their standing height.
    """
    rise = np.maximum(points[:, ANKLES, 2] - figure.ankle_height_m, 0.0)
    other = rise.take(_OTHER_FOOT, 1)
    both = np.minimum(rise, other)
    if not np.count_nonzero(both):
        return rise
    jumped = np.maximum(hips_rise_m(points, figure) - _STANDING_SHARE * figure.leg_m, 0.0)
    false = np.maximum(both - jumped, 0.0) * ease(np.maximum(rise, other), *_FOOT_REALLY_UP_M)
    return rise - false * ease(travel_m_per_s, *_RUNNING_M_PER_S)
