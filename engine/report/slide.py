"""How fast planted feet creep over the floor."""

from typing import Final

import numpy as np

from ..arrays import Bools, Floats
from ..maths.vectors import length

_WINDOW_SECONDS: Final = 0.15  # to either side, so that jitter does not read as a step
_RESTING_M_S: Final = 0.2
_ON_THE_FLOOR_M: Final = 0.2  # the most for an ankle
_LONGEST_STEP_SECONDS: Final = 0.1
_LEAST_PLANTED_SECONDS: Final = 0.3


def planted_steps(times: Floats, ankles: Floats) -> Bools:
    """(frames - 1, 2) from (frames, 2, 3): between which frames each foot rests on the floor.

    It is judged from the ankles alone, so that the solver does not mark its own work.
    """
    before = np.searchsorted(times, times - _WINDOW_SECONDS)
    after = np.searchsorted(times, times + _WINDOW_SECONDS, "right") - 1
    reach_m = np.maximum(length(ankles[after] - ankles), length(ankles - ankles[before]))
    resting = (reach_m < _RESTING_M_S * _WINDOW_SECONDS) & (ankles[..., 2] < _ON_THE_FLOOR_M)
    return resting[1:] & resting[:-1] & (np.diff(times) < _LONGEST_STEP_SECONDS)[:, None]


def slide_m_s_or_none(times: Floats, feet: Floats, planted: Bools) -> float | None:
    """`feet` is (frames, 2, 2, 3): ankles, then toes. A foot that rolls has one end still."""
    travel_m = np.fmin.reduce(length(np.diff(feet[..., :2], axis=0)), axis=1)
    planted = planted & np.isfinite(travel_m)
    seconds = float(np.diff(times) @ planted.sum(axis=1))
    return float(travel_m[planted].sum()) / seconds if seconds >= _LEAST_PLANTED_SECONDS else None
