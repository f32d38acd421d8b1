"""Small response curves. They avoid np.clip, which costs five plain calls."""

import numpy as np

from ...arrays import Floats


def clamp(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    return np.minimum(np.maximum(values, low), high)


def ease(values: Floats, start: float, end: float) -> Floats:
    """0 at `start`, 1 at `end`, level at both and beyond. `end` may be the lower one."""
    share = clamp((values - start) * (1 / (end - start)), 0.0, 1.0)
    return share * share * (3 - 2 * share)


def beyond(values: Floats, slack: Floats | float) -> Floats:
    """What is left of each value after up to `slack` is taken off its size."""
    return values - clamp(values, -slack, slack)


def wrapped(angles: Floats) -> Floats:
    """The same angles, between -pi and pi."""
    return (angles + np.pi) % (2 * np.pi) - np.pi
