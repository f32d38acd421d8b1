"""A whole recording through the live tracker's two halves, frame by frame."""

from typing import Final

import numpy as np

from ..arrays import Ints
from ..body.frames import JointRecording, joined_bodies
from ..body.motion import Motion
from ..body.poses import Poses
from ..progress import Progress
from ..solving.shape import opening_shape
from .appearances import Appearance, final_numbers, longest_first, without_ghosts
from .cleaning import cleaned_recording
from .hints import Hints
from .identity.performers import Company
from .posing import LivePoser
from .settings import TrackingSettings
from .watching import Seen, Watcher

_WATCHING_SHARE: Final = 0.15
_FRAMES_PER_REPORT: Final = 30


def replay(
    recording: JointRecording,
    settings: TrackingSettings,
    company: Company,
    progress: Progress,
    hints: Hints,
) -> list[Motion]:
    """The person seen longest first.

    A take has one skeleton throughout, so each person's is measured before they are solved.
    """
    recording, _ = cleaned_recording(recording)
    watcher, frames = Watcher(), []
    if hints.floor is not None:
        watcher.floor.offer(hints.floor)
    for index, frame in enumerate(recording.frames()):
        if index % _FRAMES_PER_REPORT == 0:
            progress(_WATCHING_SHARE * index / len(recording))
        frames.append(watcher.step(frame.stamp, frame, settings.floor))
    rows_of = _rows_of_each_person(frames)
    people = longest_first(without_ghosts(list(rows_of)))
    performers = company.performers_of(people)
    shapes = {
        int(rows_of[person][0]): performer.shape or opening_shape(person.times, person.bodies)
        for person, performer in zip(people, performers, strict=True)
    }
    poser, solved, first_row = LivePoser(), [], 0
    for index, seen in enumerate(frames):
        if index % _FRAMES_PER_REPORT == 0:
            progress(_WATCHING_SHARE + (1 - _WATCHING_SHARE) * index / len(frames))
        poser.start_frame(seen)
        for row, slot in enumerate(seen.slots, first_row):
            if row in shapes:
                poser.solver.use_shape(slot, shapes[row])
        if seen.slots:
            solved.append(poser.poses(seen, settings))
        first_row += len(seen.slots)
    progress(1.0)
    poses, seconds = Poses.joined(solved), float(recording.times[-1])
    return [
        Motion(person.times, poses[rows_of[person]], seconds, number, performer.name)
        for person, number, performer in zip(
            people, final_numbers(people, hints), performers, strict=True
        )
    ]


def _rows_of_each_person(frames: list[Seen]) -> dict[Appearance, Ints]:
    """Rows count through all frames."""
    rows_of_slot: dict[int, list[int]] = {}
    people: list[tuple[int, list[int]]] = []
    row = 0
    for seen in frames:
        for slot in seen.changed_slots:
            rows_of_slot.pop(slot, None)
        for slot in seen.slots:
            if slot not in rows_of_slot:
                people.append((slot, rows_of_slot.setdefault(slot, [])))
            rows_of_slot[slot].append(row)
            row += 1
    bodies = joined_bodies([seen.bodies for seen in frames])
    times = np.repeat([seen.time for seen in frames], [len(seen.slots) for seen in frames])
    world_from_sensor = frames[-1].placement.world_from_sensor
    return {
        Appearance(slot + 1, times[rows], bodies[rows], world_from_sensor): np.array(rows)
        for slot, rows in people
    }
