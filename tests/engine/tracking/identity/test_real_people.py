"""Comings and goings, pieced together from takes of real people. `-s` prints the manual's table."""

import numpy as np
import pytest

from livebody.engine.body.frames import JointRecording, joined_bodies
from livebody.engine.tracking.identity.live import Roster
from livebody.engine.tracking.identity.whole_take import rows_of_each_person
from support.motion.paired import paired_takes

TRIALS, FPS, STAY_FRAMES = 300, 30, 210

# Who leaves, who comes, and the bounds on the shares that end rightly and with another's number.
# Each is (person, x in metres, seconds late).
STORIES = {
    "returns the same way": ([(0, -1, 0)], [(0, -1, 0)], 0.92, 0),
    "returns elsewhere": ([(0, -1, 0)], [(0, 1, 0)], 0.86, 0),
    "stranger the same way": ([(0, -1, 0)], [(1, -1, 0)], 0.52, 0.48),
    "stranger elsewhere": ([(0, -1, 0)], [(1, 1, 0)], 0.63, 0.37),
    "two by one door": ([(0, -1, 0), (1, -1, 0)], [(0, -1, 0), (1, -1, 3)], 0.7, 0.15),
    "two change sides": ([(0, -1, 0), (1, 1, 0)], [(0, 1, 0), (1, -1, 0)], 0.55, 0.23),
}


@pytest.fixture(scope="module")
def subjects():
    takes = {}
    for subject, recording, _ in paired_takes():
        takes.setdefault(subject, []).append(recording.bodies)
    return list(takes.values())


def staged(subjects, leaving, coming, random):
    """A recording and its middles. Each stay has its own id, from 0, and is of another take."""
    cast = [subjects[index] for index in random.permutation(len(subjects))]
    unused = [random.permutation(len(takes)).tolist() for takes in cast]
    back = STAY_FRAMES + int(FPS * np.exp(random.uniform(np.log(3), np.log(120))))
    parts, middles, frames = [], [], []
    for index, (person, x, late) in enumerate(leaving + coming):
        take = cast[person][unused[person].pop()]
        parts.append(take[random.integers(len(take) - STAY_FRAMES) :][:STAY_FRAMES].copy())
        parts[-1]["tracking_id"] = index
        middles.append(np.tile(random.normal((x, 2.5, 0), (0.15, 0.15, 0)), (STAY_FRAMES, 1)))
        frames.append(back * (index >= len(leaving)) + late * FPS + np.arange(STAY_FRAMES))
    order = np.concatenate(frames).argsort(kind="stable")
    used, frame_of_row = np.unique(np.concatenate(frames)[order], return_inverse=True)
    bodies, floors = joined_bodies(parts).take(order), np.zeros((len(used), 4))
    return JointRecording(used / FPS, floors, bodies, frame_of_row), np.concatenate(middles)[order]


def live(recording, middles):
    roster, row = Roster(), 0
    for frame in recording.frames():
        roster.step(frame.stamp, frame.bodies, middles[row : row + len(frame.bodies)])
        row += len(frame.bodies)
    return roster.numbers


def whole_take(recording, middles):
    ids, people = recording.bodies["tracking_id"], rows_of_each_person(recording, middles)
    return {i: number for number, rows in enumerate(people) for i in ids[rows].tolist()}


@pytest.mark.parametrize("numbering", [live, whole_take])
@pytest.mark.parametrize("story", STORIES)
def test_real_people_mostly_end_with_their_own_numbers(subjects, story, numbering):
    leaving, coming, least_right, most_taken = STORIES[story]
    random, outcomes = np.random.default_rng(0), []
    for _ in range(TRIALS):
        numbers = numbering(*staged(subjects, leaving, coming, random))
        pairs = [
            (left[0] == came[0], numbers[before] == numbers[after])
            for before, left in enumerate(leaving)
            for after, came in enumerate(coming, len(leaving))
        ]
        outcomes.append((all(same == matched for same, matched in pairs), (False, True) in pairs))
    right, taken = np.mean(outcomes, axis=0)
    print(f"{story}, {numbering.__name__}: {right:.0%} right, {taken:.0%} with another's number")
    assert right >= least_right
    assert taken <= most_taken
