"""The simulator as a live source."""

from collections import deque
from dataclasses import replace
from typing import Final

import numpy as np

from ..engine.body.frames import Frame, JointFrame, host_now
from ..engine.body.kinect_joints import SENSOR_FPS
from ..engine.simulation.pretend_sensor import PretendSensor
from ..engine.simulation.troupe import Troupe
from .source import HostClock, Source, SourceState, SourceStatus

_FRAMES_MADE_AT_ONCE: Final = 30
_LONGEST_CATCH_UP_FRAMES: Final = 60 * SENSOR_FPS  # past this, as after sleep, frames are dropped


class SimulatorSource(Source):
    """Yields the frames of `simulate` at the sensor's pace, endlessly."""

    def __init__(self, people: int = 1, seed: int = 0, clock: HostClock = host_now) -> None:
        self._troupe, self._sensor = Troupe(people, seed), PretendSensor(seed=seed)
        self._clock, self._start = clock, clock()
        self._made = 0
        self._waiting: deque[JointFrame] = deque()

    @property
    def status(self) -> SourceStatus:
        return SourceStatus(SourceState.RUNNING, "Simulator running")

    def poll(self) -> list[Frame]:
        elapsed = self._clock() - self._start
        due = int(elapsed * SENSOR_FPS) + 1
        if self._made < due:
            first = max(self._made, due - _LONGEST_CATCH_UP_FRAMES)
            self._made = max(due, first + _FRAMES_MADE_AT_ONCE)
            times = np.arange(first, self._made) / SENSOR_FPS
            self._waiting += self._sensor.observe(times, self._troupe.poses_at(times)).frames()
        frames = [self._waiting.popleft() for _ in range(len(self._waiting) - self._made + due)]
        return [replace(frame, host_time=self._start + frame.stamp) for frame in frames]
