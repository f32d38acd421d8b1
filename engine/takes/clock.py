"""Putting a source's frames on the host's time line."""

import math
from collections.abc import Sequence
from typing import Final

from ..body.frames import Frame

_SMALLEST_STEP_S: Final = 1e-4
_CLOCKS_DISAGREE_S: Final = 0.5


class StreamClock:
    """Steps come from the source's stamps, which do not jitter as arrival times do.

    Where the stamps are missing, stand still, run backwards or leap, as after a restart, the
    host's clock bridges the step. The result rises strictly.
    """

    def __init__(self) -> None:
        self._last: Frame | None = None
        self._time = -math.inf

    def times(self, frames: Sequence[Frame]) -> list[float]:
        """For frames that arrived together, oldest first."""
        return [self._advance(frame, frames[-1]) for frame in frames]

    def _advance(self, frame: Frame, newest: Frame) -> float:
        last, self._last = self._last, frame
        if last is not None and _stamps_hold(last, frame, newest):
            time = self._time + frame.stamp - last.stamp
        else:
            time = frame.host_time
        self._time = max(time, self._time + _SMALLEST_STEP_S)
        return self._time


def _stamps_hold(last: Frame, frame: Frame, newest: Frame) -> bool:
    step, waited = frame.stamp - last.stamp, frame.host_time - last.host_time
    if not 0 < step < waited + _CLOCKS_DISAGREE_S:
        return False
    # After a stall, frames arrive late but in a burst whose newest stamp has caught up.
    caught_up = newest.stamp - last.stamp > waited - _CLOCKS_DISAGREE_S
    return step > waited - _CLOCKS_DISAGREE_S or caught_up
