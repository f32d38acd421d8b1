"""Putting a source's frames on the host's time line."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Final

from ..body.frames import Frame

NOTICED_GAP_S: Final = 1.0  # a longer time with no frames is worth a warning

_SMALLEST_STEP_S: Final = 1e-4
_CLOCKS_DISAGREE_S: Final = 0.5
_CLOCKS_AGREE_S: Final = 0.01
_REMEMBERED_ARRIVALS: Final = 90
# The share by which a step may change in order to follow the host's clock.
_SLEW: Final = 0.1
_SLEW_WHILE_RECORDING: Final = 0.0005  # more than crystals drift, and far too little to see


class StreamClock:
    """Steps come from the source's stamps, which do not jitter as arrival times do.

    Where the stamps are missing, stand still, run backwards or leap, as after a restart, the
    host's clock bridges the step. A late first frame or a drifting crystal would leave the motion
    beside its sound, so times also creep towards the promptest arrivals. They rise strictly.
    """

    def __init__(self) -> None:
        self._last: Frame | None = None
        self._time = -math.inf
        self._host_leads_s: deque[float] = deque(maxlen=_REMEMBERED_ARRIVALS)  # over the stamps

    def times(self, frames: Sequence[Frame], *, is_recording: bool = True) -> list[float]:
        """For frames that arrived together, oldest first."""
        slew = _SLEW_WHILE_RECORDING if is_recording else _SLEW
        times = [self._advance(frame, frames[-1], slew) for frame in frames]
        if frames and math.isfinite(lead_s := frames[-1].host_time - frames[-1].stamp):
            self._host_leads_s.append(lead_s)
        return times

    def _advance(self, frame: Frame, newest: Frame, slew: float) -> float:
        last, self._last = self._last, frame
        if last is not None and _stamps_hold(last, frame, newest):
            step = frame.stamp - last.stamp
            time = self._time + step
            if self._host_leads_s:
                error = frame.stamp + min(self._host_leads_s) - time
                excess = max(abs(error) - _CLOCKS_AGREE_S, 0)
                time += math.copysign(min(excess, slew * step), error)
        else:
            time = frame.host_time
            self._host_leads_s.clear()
        self._time = max(time, self._time + _SMALLEST_STEP_S)
        return self._time


def gap_warning(take_name: str, start_s: float, length_s: float) -> str:
    return (
        f"{take_name} has no frames for {length_s:.1f} s, from {start_s:.1f} s on. "
        "Check the motion there."
    )


def _stamps_hold(last: Frame, frame: Frame, newest: Frame) -> bool:
    step, waited = frame.stamp - last.stamp, frame.host_time - last.host_time
    if not 0 < step < waited + _CLOCKS_DISAGREE_S:
        return False
    # After a stall, frames arrive late but in a burst whose newest stamp has caught up.
    caught_up = newest.stamp - last.stamp > waited - _CLOCKS_DISAGREE_S
    return step > waited - _CLOCKS_DISAGREE_S or caught_up
