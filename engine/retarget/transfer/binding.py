"""Which person drives which character."""

from collections.abc import Mapping, Sequence
from typing import Final

import numpy as np

from ...body.motion import Motion
from ...body.people import People
from ...maths.vectors import length
from ...tracking.settings import FloorSettings
from .settings import BindingSettings, Follow

_PATIENCE_S: Final = 8.0  # how long a character waits for its person before taking a bystander
_CLOSER_BY_M: Final = 0.3  # so that two people side by side do not pass a character to and fro


class Binder:
    """Binds live. A character stays with its person, and waits for them when they step out."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self._first_seen: dict[int, float] = {}
        self._last_seen: dict[int, float] = {}
        self._places: dict[int, int] = {}
        self._settled_for: object = None  # what was asked, if asking again would change nothing
        self._asked_at = 0.0

    def bind(
        self, now: float, bindings: Mapping[int, BindingSettings], people: People
    ) -> dict[int, int]:
        """For each character that has somebody in view, that person's place in `people`."""
        asked = people.numbers, people.names, list(bindings.items())
        if asked != self._settled_for:
            self._bind_anew(now, bindings, people)
            is_anybody_spare = len(set(self._places.values())) < len(people)
            is_waiting = is_anybody_spare and len(self._places) < len(bindings)
            is_fickle = any(each.follow == Follow.CLOSEST for each in bindings.values())
            self._settled_for = None if is_waiting or is_fickle else asked
        self._asked_at = now
        return self._places

    def _bind_anew(
        self, now: float, bindings: Mapping[int, BindingSettings], people: People
    ) -> None:
        self._last_seen |= dict.fromkeys(self._first_seen, self._asked_at)
        self._first_seen = {number: self._first_seen.get(number, now) for number in people.numbers}
        before, self._numbers = self._numbers, {}
        automatic = [key for key, binding in bindings.items() if binding.follow == Follow.AUTOMATIC]
        for key, binding in bindings.items():
            if (number := _chosen_or_none(binding, people, before.get(key))) is not None:
                self._numbers[key] = number
        for key in automatic:
            if key in before:
                self._numbers[key] = before[key]
        for key in automatic:
            if self._numbers.get(key) not in people.numbers:
                self._adopt(key, now, people)
        self._places = {
            key: people.numbers.index(number)
            for key, number in self._numbers.items()
            if number in people.numbers
        }

    def _adopt(self, key: int, now: float, people: People) -> None:
        lost_at = self._last_seen.get(self._numbers.get(key, 0), -np.inf)
        for number in people.numbers:
            is_newcomer = self._first_seen[number] > lost_at
            if number not in self._numbers.values() and (
                is_newcomer or now - lost_at > _PATIENCE_S
            ):
                self._numbers[key] = number
                return


def _chosen_or_none(binding: BindingSettings, people: People, before: int | None) -> int | None:
    if binding.follow == Follow.NUMBER:
        return binding.number
    if binding.follow == Follow.NAME:
        named = zip(people.numbers, people.names, strict=True)
        return next((number for number, name in named if _is_named(binding, name)), None)
    if binding.follow == Follow.CLOSEST and len(people):
        distances = length(people.poses.root[:, :2] - people.world_from_sensor[:2, 3])
        distances -= [_CLOSER_BY_M * (number == before) for number in people.numbers]
        return people.numbers[int(distances.argmin())]
    return None


def _is_named(binding: BindingSettings, name: str) -> bool:
    return bool(name) and name.casefold() == binding.performer.strip().casefold()


def bind_motions(
    bindings: Sequence[BindingSettings], motions: Sequence[Motion]
) -> list[Motion | None]:
    """For each character, its person's motion. `motions` have the one seen longest first."""
    sensor = np.array(FloorSettings().position[:2])

    def chosen(binding: BindingSettings) -> Motion | None:
        if binding.follow == Follow.NUMBER:
            return next((each for each in motions if each.number == binding.number), None)
        if binding.follow == Follow.NAME:
            return next((each for each in motions if _is_named(binding, each.name)), None)
        if binding.follow == Follow.CLOSEST:
            return min(motions, key=lambda each: np.median(length(each.poses.root[:, :2] - sensor)))
        return None

    bound = [chosen(binding) for binding in bindings]
    automatic = [n for n, binding in enumerate(bindings) if binding.follow == Follow.AUTOMATIC]
    free = [motion for motion in motions if motion not in bound][: len(automatic)]
    for place, motion in zip(automatic, sorted(free, key=lambda each: each.number), strict=False):
        bound[place] = motion
    return bound
