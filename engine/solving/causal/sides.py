"""Putting left and right back, by following the heading through a turn."""

from typing import Final

import numpy as np

from ...arrays import Floats
from ..model.curves import clamp
from ..sensing.facing import (
    along_forward,
    doubled_heading,
    forward_evidence,
    level,
    pair_spans,
    side_votes,
    towards_sensor,
)
from ..sensing.sighting import Sighting
from .memory import Memory

BACK_TURNED: Final = "back turned"  # the one memory that outlasts a brief absence

_HEADING_PER_SECOND: Final = 28.0
_TURN_RATE_SHARE: Final = 0.3
_SURPRISING_TURN: Final = 0.6  # radians in one frame
_COASTING_SECONDS: Final = 0.5
_FASTEST_TURN_PER_SECOND: Final = 16.0
# Seconds of clear evidence that someone whom we take to have their back turned has not.
_OVERRULING_SECONDS: Final = 0.5
_PAIR_IS_ARMS_OR_LEGS: Final = np.array([0, 1, 2, 3, 2, 3])


def repair_sides(
    sighting: Sighting, sensor: Floats, seconds: Floats, memory: Memory
) -> tuple[Sighting, Floats]:
    """The repaired sighting, and each person's heading."""
    spans = pair_spans(sighting)
    none = np.zeros(len(spans))
    by_labels = np.angle(level(spans[:, 0] + spans[:, 1]))
    heading = memory.recall("heading", by_labels + np.pi * memory.recall(BACK_TURNED, none > 0))
    rate = memory.recall("turn rate", none) * np.exp(-seconds / _COASTING_SECONDS)
    heading = heading + rate * seconds
    seen = doubled_heading(spans) * np.exp(-2j * heading)
    miss = np.angle(seen) / 2
    gain = -np.expm1(-_HEADING_PER_SECOND * seconds) * np.abs(seen)
    turn = gain * miss / (1 + (miss / _SURPRISING_TURN) ** 2)
    rate = rate + _TURN_RATE_SHARE * turn / seconds
    memory.keep("turn rate", clamp(rate, -_FASTEST_TURN_PER_SECOND, _FASTEST_TURN_PER_SECOND))
    heading = heading + turn

    back_turned = (level(spans[:, 0]) * np.exp(-1j * heading)).real < 0
    if back_turned.any():
        evidence = forward_evidence(sighting, towards_sensor(sighting, sensor))
        against = (
            memory.recall("against heading", none) - along_forward(evidence, heading) * seconds
        )
        against = np.maximum(against, 0) * back_turned
        overruled = against > _OVERRULING_SECONDS
        memory.keep("against heading", against * ~overruled)
        heading = heading + np.pi * overruled
        memory.keep(BACK_TURNED, back_turned & ~overruled)

    votes, continuity = side_votes(spans, memory.recall("spans", spans), heading)
    votes[:, 2:] += continuity
    swapped = votes < 0
    memory.keep("spans", np.where(swapped[:, _PAIR_IS_ARMS_OR_LEGS, None], -spans, spans))
    return sighting.with_sides_swapped(swapped), memory.keep("heading", heading)
