"""Tracking a whole recording, refined with hindsight or as it looked live."""

from typing import Final

import numpy as np

from ..arrays import Floats, Ints
from ..body.frames import JointRecording, blank_bodies, joined_bodies
from ..body.kinect_joints import SENSOR_FPS
from ..body.motion import Motion
from ..body.poses import Poses
from ..progress import Progress, no_progress, progress_between
from ..solving.refiner import refine
from .appearances import Appearance, appearances_in
from .finishing.fingers import fingers_of_take, steady_states
from .finishing.modes import bodies_for
from .finishing.poses import finished
from .hints import NO_HINTS, Hints
from .identity.performers import Company, Performer
from .replay import replay
from .settings import Quality, TrackingSettings

_LONGEST_FILLED_GAP_SECONDS: Final = 0.5  # over a longer one, poses blend straight across


def track_recording(
    recording: JointRecording,
    settings: TrackingSettings,
    quality: Quality,
    progress: Progress = no_progress,
    hints: Hints = NO_HINTS,
) -> list[Motion]:
    """The person seen longest first. Times stay on the recording's clock."""
    company = Company.of(settings)
    if quality is Quality.LIVE:
        return replay(recording, settings, company, progress, hints)
    people = appearances_in(recording, settings.floor, hints)
    seconds = float(recording.times[-1])
    edges = np.cumsum([0, *(len(person.times) for person in people)])
    shares = (edges / edges[-1]).tolist()
    motions = []
    for index, performer in enumerate(company.performers_of(people)):
        own_progress = progress_between(progress, shares[index], shares[index + 1])
        times, poses = _refined(people[index], performer, settings, own_progress)
        motions.append(Motion(times, poses, seconds, people[index].number, performer.name))
    return motions


def _refined(
    person: Appearance, performer: Performer, settings: TrackingSettings, progress: Progress
) -> tuple[Floats, Poses]:
    times, row_before = _with_gaps_filled(person.times)
    bodies = person.bodies.take(row_before)
    measured = bodies_for(settings.mode, bodies)
    if len(times) > len(person.times):
        measured = joined_bodies([measured])
        measured[times != person.times[row_before]] = blank_bodies(1)
    solved = refine(
        times,
        measured,
        settings.smoothing,
        settings.roll,
        settings.solver,
        performer.shape,
        progress,
        sensor=person.world_from_sensor[:3, 3],
    )
    states = steady_states(person.times, person.bodies)[row_before]
    fingers = fingers_of_take(times, states, settings.fingers)
    place = np.median(solved.root[:, :2], axis=0)
    return times, finished(solved, bodies, states, fingers, place, settings)


def _with_gaps_filled(times: Floats) -> tuple[Floats, Ints]:
    """Times that include the frames which the sensor dropped, and the last real row for each."""
    steps = np.append(np.diff(times), 0)
    counts = np.where(steps <= _LONGEST_FILLED_GAP_SECONDS, np.rint(steps * SENSOR_FPS), 1)
    counts = np.maximum(counts, 1).astype(np.int64)
    row_before = np.repeat(np.arange(len(times)), counts)
    within_gap = np.arange(len(row_before)) - (counts.cumsum() - counts)[row_before]
    return times[row_before] + within_gap * (steps / counts)[row_before], row_before
