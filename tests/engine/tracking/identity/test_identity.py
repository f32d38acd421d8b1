from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from livebody.engine.body.frames import blank_bodies
from livebody.engine.body.kinect_joints import JointState, kinect_joints
from livebody.engine.body.proportions import proportions_of, tracked_bone_lengths_m
from livebody.engine.tracking.appearances import appearances_in
from livebody.engine.tracking.hints import Hints
from livebody.engine.tracking.identity.matching import Sighting, best_pairs, likeness
from livebody.engine.tracking.live import LiveTracker
from livebody.engine.tracking.settings import FloorSettings, Quality
from livebody.engine.tracking.whole_take import track_recording
from support.motion.performers import DEFAULTS, only_frames, tracked, visits, watched
from support.shared_data import shared_path

TALL, SHORT = {"size": 1.03}, {"size": 0.88}
LEFT, RIGHT = {"x": -0.8}, {"x": 0.8}
BOTH = pytest.mark.parametrize("quality", Quality)


def numbers_by_id(recording, quality):
    """Every number that each tracking id was ever given."""
    if quality is Quality.LIVE:
        rows = [(s.bodies["tracking_id"], np.array(s.slots, int) + 1) for s in watched(recording)]
    else:
        people = appearances_in(recording, FloorSettings())
        rows = [(p.bodies["tracking_id"], np.full(len(p.times), p.number)) for p in people]
    found = {}
    for ids, numbers in rows:
        for tracking_id, number in zip(ids.tolist(), numbers.tolist(), strict=True):
            found.setdefault(tracking_id, set()).add(number)
    return found


@BOTH
def test_a_bystander_in_an_earlier_body_slot_does_not_take_over(quality):
    recording = visits(3, (9, 0, 4, LEFT), (2, 1, 4, RIGHT))
    assert numbers_by_id(recording, quality) == {9: {1}, 2: {2}}


@BOTH
def test_a_stranger_does_not_inherit_the_character_of_someone_who_left(quality):
    recording = visits(5, (1, 0, 1, TALL), (2, 2, 6, SHORT), (3, 4, 6, TALL | RIGHT))
    assert numbers_by_id(recording, quality) == {1: {1}, 2: {2}, 3: {1}}


@BOTH
def test_a_twin_who_was_in_view_all_along_does_not_take_over(quality):
    recording = visits(4, (1, 0, 1, LEFT), (2, 0.5, 5, RIGHT))
    assert numbers_by_id(recording, quality) == {1: {1}, 2: {2}}


@BOTH
def test_a_performer_who_returns_elsewhere_after_five_seconds_gets_their_number_back(quality):
    recording = visits(8, (1, 0, 1, TALL | LEFT), (2, 0, 9, SHORT), (3, 6, 9, TALL | RIGHT))
    assert numbers_by_id(recording, quality) == {1: {1}, 2: {2}, 3: {1}}


@BOTH
@pytest.mark.parametrize(
    "stances",
    [(LEFT, RIGHT, LEFT, RIGHT), (TALL | LEFT, SHORT | RIGHT, TALL | RIGHT, SHORT | LEFT)],
    ids=["twins by place", "changed places by proportions"],
)
def test_people_keep_their_numbers_when_a_restart_changes_every_id(quality, stances):
    stays = zip((1, 2, 8, 7), (0, 0, 4, 4), (1, 1, 6, 6), stances, strict=True)
    recording = visits(5, *stays)
    recording = only_frames(recording, (recording.times < 1) | (recording.times >= 4))
    assert numbers_by_id(recording, quality) == {1: {1}, 2: {2}, 8: {1}, 7: {2}}


def test_ids_that_a_restart_hands_to_the_wrong_people_are_not_believed():
    first, second = TALL | LEFT, SHORT | RIGHT
    recording = visits(5, (1, 0, 1, first), (2, 0, 1, second), (2, 4, 6, first), (1, 4, 6, second))
    assert watched(recording)[-1].bodies["tracking_id"].tolist() == [2, 1]
    for person in appearances_in(recording, FloorSettings()):
        assert np.ptp(person.bodies["positions"][:, 0, 0]) < 0.1


def test_a_returner_who_measures_badly_at_first_still_gets_their_number_back():
    recording = visits(9, (1, 0, 1, LEFT), (2, 3, 10, RIGHT))
    entering = (recording.times[recording.frame_of_row] < 3.5) & (
        recording.bodies["tracking_id"] == 2
    )
    recording.bodies["positions"][entering, kinect_joints("Head")[0], 2] -= 0.13
    seen = watched(recording)
    assert seen[120].slots == [1]
    assert seen[-1].slots == [0]


@BOTH
def test_bodies_that_share_an_id_are_still_two_people(quality):
    assert numbers_by_id(visits(1, (0, 0, 2, LEFT), (0, 0, 2, RIGHT)), quality) == {0: {1, 2}}


def test_six_people_are_numbered_and_a_seventh_waits():
    stays = [(n, 0, 2, {"x": 0.5 * n - 2, "y": 0.8}) for n in range(1, 8)]
    assert numbers_by_id(visits(1, *stays), Quality.LIVE) == {n: {n} for n in range(1, 7)}


@BOTH
def test_the_person_seen_longest_comes_first_and_ghosts_are_left_out(quality):
    recording = visits(1.5, (1, 0, 0.5, LEFT), (2, 0.2, 2, RIGHT), (3, 0.3, 0.4, SHORT))
    motions = track_recording(recording, DEFAULTS, quality)
    assert [motion.number for motion in motions] == [2, 1]
    assert [motion.poses.root[0, 0] for motion in motions] == pytest.approx([0.8, -0.8], abs=0.05)
    assert all(motion.seconds == 1.5 for motion in motions)


@BOTH
def test_a_take_begun_late_keeps_the_numbers_that_were_used_live(quality):
    recording, tracker = visits(1, (1, 0, 0.3, LEFT), (2, 0, 2, RIGHT)), LiveTracker()
    tracked(recording, tracker=tracker)
    late = only_frames(recording, recording.times > 0.5)
    hints = Hints.from_notes(tracker.hints().as_notes())
    assert track_recording(late, DEFAULTS, quality, hints=hints)[0].number == 2


@BOTH
def test_frames_keep_their_true_times_across_restarts(quality):
    recording = visits(4.5, (1, 0, 0.5, {}), (2, 3.5, 5, {}))
    recording = only_frames(recording, (recording.times < 0.5) | (recording.times >= 3.5))
    (motion,) = track_recording(replace(recording, times=recording.times + 7), DEFAULTS, quality)
    assert motion.times == pytest.approx(recording.times + 7)


def test_forgetting_people_makes_whoever_is_in_view_number_one():
    frames, tracker = list(visits(0.5, (1, 0, 0.2, LEFT), (2, 0, 1, RIGHT)).frames()), LiveTracker()
    assert [tracker.step(f.stamp, f, DEFAULTS).numbers for f in frames[:-1]][-1] == (2,)
    tracker.reset_people()
    assert tracker.step(0.5, frames[-1], DEFAULTS).numbers == (1,)


def test_pairs_are_chosen_together_not_greedily():
    assert best_pairs([[5, 4], [4, -1], [-2, -2]]) == {0: 1, 1: 0}


def test_malformed_hints_are_left_out():
    hints = Hints.from_notes({"floor_plane": [1, "x"], "person_numbers": {"a": 1, "5": 9, "7": 2}})
    assert (hints.floor, hints.numbers) == (None, {7: 2})


SIMILAR = {"size": 0.93}


@BOTH
@pytest.mark.parametrize(
    ("side", "company", "number"),
    [(LEFT, False, 1), (RIGHT, True, 3)],
    ids=["the way they left an empty room", "from the other side, with others about"],
)
def test_place_and_company_decide_about_a_similar_build(quality, side, company, number):
    others = [(2, 0, 9, {"size": 0.75})] if company else []
    recording = visits(7, (1, 0, 1, LEFT), *others, (3, 6, 9, SIMILAR | side))
    assert numbers_by_id(recording, quality)[3] == {number}


def test_after_a_long_absence_a_build_must_be_closer():
    def is_known(seconds):
        left = Sighting(1, 0, (-1, 2, 0), np.ones(4))
        return likeness(left, Sighting(2, seconds, (1, 2, 0), np.full(4, 0.93)), alone=True) > 0

    assert is_known(5)
    assert not is_known(300)


def test_a_stranger_who_was_taken_for_a_performer_gives_the_number_back():
    recording = visits(8, (1, 0, 1, LEFT), (2, 3, 9, {"size": 0.85} | RIGHT), (3, 7, 9, LEFT))
    times = recording.times[recording.frame_of_row]
    entering = (times > 2) & (times < 3.6)
    recording.bodies["states"][entering] = JointState.INFERRED
    seen = watched(recording)
    assert seen[105].slots == [0]
    assert seen[-1].bodies["tracking_id"].tolist() == [3, 2]


@pytest.mark.parametrize(
    ("seconds", "distance_m", "alone", "least_known", "most_mistaken"),
    [
        (5, 0.3, True, 0.95, 0.6),
        (5, 0.3, False, 0.9, 0.5),
        (5, 2, False, 0.8, 0.35),
        (120, 2, False, 0.7, 0.3),
    ],
)
def test_real_people_are_known_far_more_often_than_mistaken(
    seconds, distance_m, alone, least_known, most_mistaken
):
    builds = []
    for path in sorted(shared_path("data/paired").glob("*.npz")):
        with np.load(path) as paired:
            bodies = blank_bodies(len(paired["time"]))
            bodies["positions"], bodies["states"] = paired["kinect"], JointState.TRACKED
        builds.append((path.name[:3], proportions_of(tracked_bone_lengths_m(bodies))))
    matches = {True: [], False: []}
    for (one, left), (other, came) in permutations(builds, 2):
        sightings = Sighting(1, 0, (0, 2, 0), left), Sighting(2, seconds, (distance_m, 2, 0), came)
        matches[one == other].append(likeness(*sightings, alone=alone) > 0)
    known, mistaken = np.mean(matches[True]), np.mean(matches[False])
    print(f"{seconds} s, {distance_m} m, {alone=}: {known:.0%} known, {mistaken:.0%} mistaken")
    assert known > least_known
    assert mistaken < most_mistaken
