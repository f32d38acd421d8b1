"""Learning each person's lengths in their first seconds, with no calibration pose."""

from typing import Final

import numpy as np

from ...arrays import Bools, Floats
from ...maths.vectors import TINY
from ..model.curves import clamp
from ..model.figure import Figure, figure_of
from ..sensing.measures import MEAN_MEASURES_M, MEASURES, measure_frames, with_unseen_guessed
from ..shape import LEARNING_SECONDS, BodyShape
from .elapsed import Elapsed

_WELL_SEEN_SECONDS: Final = 0.005
_OUTLIER_M: Final = 0.03
_OPEN_MINDED_SECONDS: Final = 0.5
_LATE_FRAMES_FAVOUR: Final = 2.0
# Someone whose legs stay hidden would be measured for ever, so this is done now and then only.
_SLOW_LEARNING_AFTER_SECONDS: Final = 2 * LEARNING_SECONDS
_SLOW_LEARNING_SECONDS: Final = 0.2
_LONGEST_FRAME_SECONDS: Final = 0.1


class ShapeLearner:
    """Each length is a robust running mean, which stops once it has been seen for long enough."""

    def __init__(self, capacity: int) -> None:
        self._given: list[BodyShape | None] = [None] * capacity
        self._measures_m = np.tile(MEAN_MEASURES_M, (capacity, 1))
        self._seen_seconds = np.zeros((capacity, len(MEASURES)))
        self._watched_seconds = np.zeros(capacity)
        self._slots: list[int] = []
        self._figure: Figure | None = None
        self._learning = False

    def use_shape(self, slot: int, shape: BodyShape | None) -> None:
        if shape is not self._given[slot]:
            self._given[slot], self._figure = shape, None

    def forget(self, slot: int) -> None:
        self._given[slot], self._figure = None, None
        self._measures_m[slot] = MEAN_MEASURES_M
        self._seen_seconds[slot] = self._watched_seconds[slot] = 0

    def figure(self, slots: list[int], points: Floats, tracked: Bools, elapsed: Elapsed) -> Figure:
        """Learn from this frame's landmarks, and return the figures of those present."""
        seconds = np.array(elapsed.seconds)
        is_due = self._learning and self._is_due(slots, seconds)
        if self._figure is not None and slots == self._slots and not is_due:
            return self._figure
        self._learn(slots, points, tracked, np.minimum(seconds, _LONGEST_FRAME_SECONDS))
        seen = self._seen_seconds[slots]
        measures = with_unseen_guessed(
            self._measures_m[slots], np.minimum(seen / _WELL_SEEN_SECONDS, 1.0)
        )
        given = [self._given[slot] for slot in slots]
        shapes = [shape or BodyShape(own) for shape, own in zip(given, measures, strict=True)]
        unfinished = (seen < LEARNING_SECONDS).any(axis=1)
        self._learning = bool((unfinished & [shape is None for shape in given]).any())
        self._slots = slots
        self._figure = figure_of(
            np.array([shape.measures_m for shape in shapes]),
            np.array([shape.neutral for shape in shapes]),
            np.array([shape.limits for shape in shapes]),
        )
        return self._figure

    def _is_due(self, slots: list[int], seconds: Floats) -> bool:
        before = self._watched_seconds[slots]
        now = self._watched_seconds[slots] = before + seconds
        ticked = now // _SLOW_LEARNING_SECONDS > before // _SLOW_LEARNING_SECONDS
        return bool(((now < _SLOW_LEARNING_AFTER_SECONDS) | ticked).any())

    def _learn(self, slots: list[int], points: Floats, tracked: Bools, seconds: Floats) -> None:
        values, weights = measure_frames(points, tracked)
        measures, seen = self._measures_m[slots], self._seen_seconds[slots]
        weights *= seconds[:, None, None] / 2 * (seen < LEARNING_SECONDS)[..., None]
        leeway = (_OUTLIER_M * (1 + _OPEN_MINDED_SECONDS / (seen + TINY)))[..., None]
        pull = (weights * clamp(values - measures[..., None], -leeway, leeway)).sum(axis=2)
        seen = self._seen_seconds[slots] = seen + weights.sum(axis=2)
        # Later frames count for more, as a person who has only just been found is seen badly.
        gain = _LATE_FRAMES_FAVOUR / (seen + (_LATE_FRAMES_FAVOUR - 1) * weights.sum(axis=2) + TINY)
        self._measures_m[slots] = measures + gain * pull
