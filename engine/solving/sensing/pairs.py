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


class PairSides:
    """Follows one person from frame to frame."""

    def __init__(self) -> None:
        # As last seen and repaired, so that crossed limbs stay crossed over a dropped frame.
        self._last_spans: dict[int, list[float]] = {}

    def swapped(self, spans: list[list[float]], heading: float) -> tuple[bool, bool, bool, bool]:
        """Shoulders, hips, arms, legs. `spans` is this frame's part of `pair_spans`."""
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
        alike = 0.0
        for pair in pairs:
            x, y, z = span = spans[pair]
            last_x, last_y, last_z = self._last_spans.get(pair, span)
            alike += x * last_x + y * last_y + z * last_z
        vote = -_LABEL_VOTE if roots_m < 0.0 else _LABEL_VOTE
        vote += _UNCROSSED_VOTE * clamp(hinges_m / _CLEARLY_UNCROSSED_M, -1.0, 1.0)
        vote += _CONTINUITY_VOTE * clamp(alike / _CLEAR_CONTINUITY_M2, -1.0, 1.0)
        for pair in pairs:
            if any(span := spans[pair]):
                self._last_spans[pair] = [-part for part in span] if vote < 0.0 else span
        return vote < 0.0
