"""Watching everybody for every gesture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from ..arrays import Floats
from .features import features_of, part_mask
from .gesture import Gesture
from .matchers import STEP_HZ, MovementMatcher, PoseMatcher, Template
from .settings import MatchSettings

_LONGEST_GAP_SECONDS: Final = 0.5  # after more than this with no frame, all starts afresh
_EARLY_SECONDS: Final = 0.005  # frames come a little unevenly

Matcher = PoseMatcher | MovementMatcher


@dataclass(frozen=True)
class Firing:
    gesture: int
    person: int
    began: float
    time: float


class Recogniser:
    """Gestures are known by their keys. One in which no part counts never fires."""

    def __init__(self, gestures: Mapping[int, tuple[Gesture, MatchSettings]]) -> None:
        self._templates = {
            key: Template(gesture, settings)
            for key, (gesture, settings) in gestures.items()
            if part_mask(settings.parts).any()
        }
        self._matchers: dict[int, dict[int, Matcher]] = {}
        self._due: float | None = None

    def matchers_of(self, gesture: int) -> dict[int, Matcher]:
        """By person."""
        return {person: own[gesture] for person, own in self._matchers.items() if gesture in own}

    def step(self, time: float, people: Sequence[int], rotations: Floats) -> list[Firing]:
        """`rotations` is (people, joints, 4). Frames may come at any rate."""
        if self._due is None or abs(time - self._due) > _LONGEST_GAP_SECONDS:
            self._due, self._matchers = time, {}
        steps = int((time + _EARLY_SECONDS - self._due) * STEP_HZ + 1)
        self._due += steps / STEP_HZ
        self._matchers = {person: self._matchers.get(person) or self._fresh() for person in people}
        if not (steps and people and self._templates):
            return []
        features, firings = features_of(rotations), []
        for key, template in self._templates.items():
            for person, gaps in zip(people, template.gaps(features), strict=True):
                matcher = self._matchers[person][key]
                if any(matcher.fires(time, gaps) for _ in range(steps)):
                    firings.append(Firing(key, person, matcher.began, time))
        return firings

    def _fresh(self) -> dict[int, Matcher]:
        return {
            key: PoseMatcher(template) if template.is_pose else MovementMatcher(template)
            for key, template in self._templates.items()
        }
