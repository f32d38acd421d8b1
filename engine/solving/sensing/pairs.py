"""Which left and right joints the sensor has mixed up, given the way that a person faces."""

import math
from typing import Final

from ..model.curves import clamp

# A limb pair changes sides when two of three votes say so: no vote outweighs the other two.
_LABEL_VOTE: Final = 1.0
_CONTINUITY_VOTE: Final = 2.0
_UNCROSSED_VOTE: Final = 2.5
_CLEAR_CONTINUITY_M2: Final = 0.02
_CLEARLY_UNCROSSED_M: Final = 0.1
_ARMS, _LEGS = (2, 4), (3, 5)  # in `pair_spans`: hinges, ends
_REMEMBERED_SECONDS: Final = 0.25  # in a longer absence, limbs may really have crossed


class PairSides:
    """Follows one person from frame to frame."""

    def __init__(self) -> None:
        self._time = 0.0
        # When each was last seen, and as what: crossed limbs stay crossed over a dropped frame.
        self._last_spans: dict[int, tuple[float, list[float]]] = {}

    def swapped(
        self, spans: list[list[float]], heading: float, seconds: float
    ) -> tuple[bool, bool, bool, bool]:
        """Shoulders, hips, arms, legs, from one frame of `pair_spans`, `seconds` after the last."""
        self._time += seconds
        cosine, sine = math.cos(heading), math.sin(heading)
        shoulders, hips, elbows, knees = [x * cosine + y * sine for x, y, _ in spans[:4]]
        return (
            shoulders < 0.0,
            hips < 0.0,
            self._are_limbs_swapped(spans, _ARMS, shoulders, elbows),
            self._are_limbs_swapped(spans, _LEGS, hips, knees),
        )

    def _are_limbs_swapped(
        self, spans: list[list[float]], pairs: tuple[int, int], roots_m: float, hinges_m: float
    ) -> bool:
        label, alike = -1.0 if roots_m < 0.0 else 1.0, 0.0
        for pair in pairs:
            x, y, z = span = spans[pair]
            time, (last_x, last_y, last_z) = self._last_spans.get(pair, (-math.inf, span))
            if self._time - time <= _REMEMBERED_SECONDS:
                alike += x * last_x + y * last_y + z * last_z
            else:
                alike += label * (x * x + y * y + z * z)
        vote = _LABEL_VOTE * label
        vote += _UNCROSSED_VOTE * clamp(hinges_m / _CLEARLY_UNCROSSED_M, -1.0, 1.0)
        vote += _CONTINUITY_VOTE * clamp(alike / _CLEAR_CONTINUITY_M2, -1.0, 1.0)
        for pair in pairs:
            if any(span := spans[pair]):
                repaired = [-part for part in span] if vote < 0.0 else span
                self._last_spans[pair] = self._time, repaired
        return vote < 0.0
