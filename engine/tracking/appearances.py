"""Each person's part of a whole recording, cleaned and in world space."""

from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from ..arrays import Floats
from ..body.frames import Bodies, JointRecording
from ..body.proportions import proportions_of, tracked_bone_lengths_m
from ..errors import InputError
from .cleaning import MAX_RANGE_M, cleaned
from .floor.whole_take import in_world
from .identity.whole_take import rows_of_each_person
from .settings import FloorSettings

GHOST_FRAMES: Final = 10  # the sensor sees people in chairs and coats, but not for long


@dataclass(frozen=True, eq=False)
class Appearance:
    number: int  # from 1, in the order in which people appear
    times: Floats  # (rows,) seconds since the recording began
    bodies: Bodies  # (rows,)
    sensor: Floats  # (3,) where the sensor stood

    def proportions(self) -> Floats:
        return proportions_of(tracked_bone_lengths_m(self.bodies))


def cleaned_recording(recording: JointRecording) -> tuple[JointRecording, Floats]:
    """Only the rows that hold a person, and the (rows, 3) middles of their trunks."""
    bodies, middles, is_person = cleaned(recording.bodies)
    if not len(bodies):
        raise InputError(
            "Nobody is in view in this recording. Stand 2 to 3 m from the sensor, with your "
            "whole body in view, and record again."
        )
    if not is_person.any():
        raise InputError(
            "Nobody is in view in this recording: every trunk is untracked, zero, not a number or "
            f"over {MAX_RANGE_M:g} m away. Positions must be metres in the sensor's space."
        )
    frame_of_row = recording.frame_of_row[is_person]
    times = recording.times - recording.times[0]
    return JointRecording(times, recording.floors, bodies[is_person], frame_of_row), middles[
        is_person
    ]


def appearances_in(
    recording: JointRecording, floor: FloorSettings, offered_floor: Floats | None = None
) -> list[Appearance]:
    """With hindsight; the person seen longest first."""
    recording, middles = cleaned_recording(recording)
    bodies, sensors = in_world(recording, floor, offered_floor)
    times = recording.times[recording.frame_of_row]
    found = [
        Appearance(0, times[rows], bodies[rows], np.median(sensors[rows], axis=0))
        for rows in rows_of_each_person(recording, middles)
    ]
    numbered = [replace(person, number=n) for n, person in enumerate(without_ghosts(found), 1)]
    return longest_first(numbered)


def without_ghosts(people: list[Appearance]) -> list[Appearance]:
    least = min(GHOST_FRAMES, max(len(person.times) for person in people))
    return [person for person in people if len(person.times) >= least]


def longest_first(people: list[Appearance]) -> list[Appearance]:
    return sorted(people, key=lambda person: -len(person.times))
