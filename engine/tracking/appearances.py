"""Each person's part of a whole recording, cleaned and in world space."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Final

import numpy as np

from ..arrays import Floats
from ..body.frames import Bodies, JointRecording
from ..body.proportions import proportions_of, tracked_bone_lengths_m
from .cleaning import cleaned_recording
from .floor.whole_take import in_world
from .hints import NO_HINTS, Hints
from .identity.whole_take import rows_of_each_person
from .settings import FloorSettings

GHOST_FRAMES: Final = 10  # the sensor sees people in chairs and coats, but not for long


@dataclass(frozen=True, eq=False)
class Appearance:
    number: int  # from 1, in the order in which people appear
    times: Floats  # (rows,) on the recording's clock
    bodies: Bodies  # (rows,)
    world_from_sensor: Floats  # (4, 4)

    def proportions(self) -> Floats:
        return proportions_of(tracked_bone_lengths_m(self.bodies))


def appearances_in(
    recording: JointRecording, floor: FloorSettings, hints: Hints = NO_HINTS
) -> list[Appearance]:
    """With hindsight; the person seen longest first."""
    recording, middles = cleaned_recording(recording)
    bodies, placements = in_world(recording, floor, hints.floor)
    times = recording.times[recording.frame_of_row]
    found = [
        Appearance(0, times[rows], bodies.take(rows), placements[rows[len(rows) // 2]])
        for rows in rows_of_each_person(recording, middles)
    ]
    people = [replace(person, number=n) for n, person in enumerate(without_ghosts(found), 1)]
    people = longest_first(people)
    numbers = final_numbers(people, hints)
    return [replace(person, number=n) for person, n in zip(people, numbers, strict=True)]


def final_numbers(people: list[Appearance], hints: Hints) -> list[int]:
    """The number that each had live, else their own, else the lowest that is free."""
    numbers: dict[int, int] = {}
    for index, person in enumerate(people if hints.numbers else []):
        ids, counts = np.unique(person.bodies["tracking_id"], return_counts=True)
        known = [hints.numbers[i] for i in ids[(-counts).argsort()].tolist() if i in hints.numbers]
        if known and known[0] not in numbers.values():
            numbers[index] = known[0]
    for index, person in enumerate(people):
        if index not in numbers and person.number not in numbers.values():
            numbers[index] = person.number
    free = (number for number in count(1) if number not in numbers.values())
    return [numbers.get(index) or next(free) for index in range(len(people))]


def without_ghosts(people: list[Appearance]) -> list[Appearance]:
    least = min(GHOST_FRAMES, max(len(person.times) for person in people))
    return [person for person in people if len(person.times) >= least]


def longest_first(people: list[Appearance]) -> list[Appearance]:
    return sorted(people, key=lambda person: -len(person.times))
