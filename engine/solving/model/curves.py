"""Small response curves. On a live frame, the number of numpy calls decides their cost."""

from functools import cache
from typing import Final

import numpy as np

from ...arrays import Floats

_EASE_POINTS: Final = 65


def clamp(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    return np.minimum(np.maximum(values, low), high)


def ease(values: Floats, start: float, end: float) -> Floats:
    """0 at `start`, 1 at `end`, level at both and beyond. `end` may be the lower one."""
    return np.interp(values, *_ease_table(start, end))


@cache
def _ease_table(start: float, end: float) -> tuple[Floats, Floats]:
    share = np.linspace(0, 1, _EASE_POINTS)[:: 1 if start < end else -1]
    return start + share * (end - start), share * share * (3 - 2 * share)


def beyond(values: Floats, slack: Floats | float) -> Floats:
    """What is left of each value after up to `slack` is taken off its size."""
    return values - clamp(values, -slack, slack)


def wrapped(angles: Floats) -> Floats:
    """The same angles, between -pi and pi."""
    return (angles + np.pi) % (2 * np.pi) - np.pi
