"""Deciding which newcomers are people who have been seen before."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from ...arrays import Bools, Floats
from ...body.proportions import misfit

GHOST_SECONDS: Final = 0.5  # the sensor sees people in chairs and coats, but not for long

# A tracking id vouches for a body only while it stays in sight and moves as a person can.
# After a restart the sensor may hand the same id to somebody else.
_MAX_GAP_SECONDS: Final = 1.0
_STRIDE_M: Final = 0.7
_TOP_SPEED_M_S: Final = 4.0

# In the units of `misfit`. Build alone is weak evidence, so it must be close unless more agrees.
_SAME_PERSON_MISFIT: Final = 7.5
_ALONE_BONUS: Final = 2.0  # where nobody else has been seen, a stranger is unlikely
_RECENT_BONUS: Final = 2.0
_RECENT_SECONDS: Final = 30.0
_SAME_WAY_BONUS: Final = 3.0  # people come back the way they left
_SAME_WAY_M: Final = 0.8
_SAME_ID_BONUS: Final = 14.0
_SAME_SPOT_BONUS: Final = 14.0  # the sensor lost them for a moment
_SAME_SPOT_M: Final = 0.35
_SAME_SPOT_SECONDS: Final = 2.5


@dataclass(frozen=True, eq=False)
class Sighting:
    tracking_id: int
    time: float
    place: Sequence[float]  # the middle of the trunk, in sensor space
    proportions: Floats


def is_unbroken(seconds: Floats | float, distance_m: Floats | float) -> Bools | bool:
    """Whether one tracking id, seen twice this far apart, is surely one person."""
    return (seconds <= _MAX_GAP_SECONDS) & (distance_m <= _STRIDE_M + _TOP_SPEED_M_S * seconds)


def likeness(last_seen: Sighting, newcomer: Sighting, *, alone: bool) -> float:
    """Above zero if the newcomer is more likely this person than a stranger.

    `alone` says that no third person is known.
    """
    seconds = max(newcomer.time - last_seen.time, 0.0)
    distance_m = math.dist(last_seen.place, newcomer.place)
    same_id = last_seen.tracking_id == newcomer.tracking_id
    if not same_id and distance_m > _STRIDE_M + _TOP_SPEED_M_S * seconds:
        return -math.inf
    same_spot = math.exp(-((distance_m / _SAME_SPOT_M) ** 2) - seconds / _SAME_SPOT_SECONDS)
    return (
        _SAME_PERSON_MISFIT
        - misfit(last_seen.proportions, newcomer.proportions)
        + _ALONE_BONUS * alone
        + _RECENT_BONUS * math.exp(-seconds / _RECENT_SECONDS)
        + _SAME_WAY_BONUS * math.exp(-distance_m / _SAME_WAY_M)
        + _SAME_SPOT_BONUS * same_spot
        + _SAME_ID_BONUS * same_id
    )


def best_pairs(gains: Sequence[Sequence[float]]) -> dict[int, int]:
    """Row to column, each used at most once, with the greatest total of positive gains."""
    favourites = {row: g.index(max(g)) for row, g in enumerate(gains) if max(g, default=0) > 0}
    if len(set(favourites.values())) == len(favourites):
        return favourites
    best: dict[frozenset[int], tuple[float, dict[int, int]]] = {frozenset(): (0.0, {})}
    for row, row_gains in enumerate(gains):
        # No row can be pushed further down its list than there are rows.
        choices = sorted(enumerate(row_gains), key=lambda choice: -choice[1])[: len(gains)]
        for taken, (total, pairs) in list(best.items()):
            for column, gain in choices:
                wider = taken | {column}
                if column not in taken and gain > 0 and total + gain > best.get(wider, (0, {}))[0]:
                    best[wider] = (total + gain, pairs | {row: column})
    return max(best.values(), key=lambda option: option[0])[1]
