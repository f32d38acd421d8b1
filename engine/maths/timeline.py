"""Even frame grids, and sampling uneven times onto them."""

import numpy as np

from ..arrays import Floats, Ints


def frame_times(seconds: float, fps: float) -> Floats:
    """From 0 to the frame nearest to `seconds`."""
    return np.arange(round(seconds * fps) + 1) / fps


def neighbours(times: Floats, wanted: Floats) -> tuple[Ints, Ints, Floats]:
    """For each wanted time: the sample before, the one after, and the share of the way.

    `times` must rise. Beyond either end, the end sample holds.
    """
    place: Floats = np.interp(wanted, times, np.arange(len(times)))
    before = place.astype(np.int64)
    return before, np.minimum(before + 1, len(times) - 1), place % 1.0


def blend(a: Floats, b: Floats, share: Floats) -> Floats:
    """From a (share 0) to b (share 1). `share` has the leading axes of both."""
    return a + (b - a) * share.reshape(share.shape + (1,) * (a.ndim - share.ndim))
