"""Telling from frames and availability how the sensor is doing, in words for the panel."""

from collections import deque
from typing import Final

from ..source import SourceState, SourceStatus

_SILENCE_S: Final = 0.5
_START_S: Final = 10.0  # the service may take this long to find the sensor, and again to start it
_STALL_S: Final = 2.0
_ABSENCE_S: Final = 60.0
_LOOP_DROPOUTS: Final = 3
_LOOP_WINDOW_S: Final = 60.0


class Health:
    """Times are the host's, in seconds."""

    def __init__(self, now: float) -> None:
        self._available = False
        self._changed_at = now  # when the availability last changed
        self._frame_at: float | None = None
        self._dropouts: deque[float] = deque(maxlen=_LOOP_DROPOUTS)

    def note_frame(self, now: float) -> None:
        self.note_availability(True, now)
        self._frame_at = now

    def note_availability(self, available: bool, now: float) -> None:
        if available != self._available:
            self._available, self._changed_at = available, now
            if not available:
                self._dropouts.append(now)

    def status(self, now: float) -> SourceStatus:
        if self._frame_at is None:
            if self._available or now - self._changed_at < _START_S:
                return SourceStatus(SourceState.STARTING, "Waiting for the Kinect")
            return SourceStatus(SourceState.STARTING, "No Kinect found: check power and USB 3")
        flowing = self._available and now - self._frame_at < _SILENCE_S
        state = SourceState.RUNNING if flowing else SourceState.INTERRUPTED
        if len(self._dropouts) == _LOOP_DROPOUTS and now - self._dropouts[0] < _LOOP_WINDOW_S:
            return SourceStatus(state, "The Kinect keeps restarting: use Diagnose")
        if flowing:
            return SourceStatus(state, "Kinect running")
        if self._available:
            return SourceStatus(state, "The Kinect sends no frames: waiting")
        return SourceStatus(state, "Kinect disconnected: waiting for it")

    def needs_restart(self, now: float) -> bool:
        """Readers resume by themselves after a replug, but not always after the service fails."""
        if not self._available:
            return now - self._changed_at > _ABSENCE_S
        if self._frame_at is None or self._frame_at < self._changed_at:
            return now - self._changed_at > _START_S
        return now - self._frame_at > _STALL_S
