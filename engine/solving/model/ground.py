"""What both solvers assume of feet on the floor."""

from typing import Final

from ...arrays import Floats
from .curves import ease

# Within the slack, feet that miss the floor are the ankles' fault; past it, the floor's.
FLOOR_SLACK_M: Final = 0.02
MOST_FLOOR_ERROR_M: Final = 0.12
PIVOT_SLACK: Final = 0.6  # radians that a planted foot's heading may be off before it pivots

_HEEL_LIFTS_M: Final = (0.03, 0.08)


def heel_rise_m(rise_m: Floats, planted: Floats) -> Floats:
    """An ankle's rise, less what is only noise on a planted foot."""
    return rise_m * (1 - planted * ease(rise_m, *_HEEL_LIFTS_M[::-1]))
