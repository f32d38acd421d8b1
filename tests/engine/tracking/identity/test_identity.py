from dataclasses import replace

import numpy as np
import pytest

from livebody.engine.body.kinect_joints import JointState, kinect_joints
from livebody.engine.body.proportions import misfit
from livebody.engine.tracking.appearances import appearances_in
from livebody.engine.tracking.hints import Hints
from livebody.engine.tracking.identity.matching import Sighting, best_pairs, likeness
from livebody.engine.tracking.live import LiveTracker
from livebody.engine.tracking.settings import FloorSettings, Quality
from livebody.engine.tracking.whole_take import track_recording
from support.motion.performers import DEFAULTS, only_frames, tracked, visits, watched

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
        return likeness(left, Sighting(2, seconds, (1, 2, 0), np.full(4, 0.947)), alone=True) > 0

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


def final_numbers_by_id(recording, quality):
    if quality is not Quality.LIVE:
        return {i: min(numbers) for i, numbers in numbers_by_id(recording, quality).items()}
    return {
        tracking_id: slot + 1
        for seen in watched(recording)
        for tracking_id, slot in zip(seen.bodies["tracking_id"].tolist(), seen.slots, strict=True)
    }


@BOTH
def test_the_second_of_two_returners_shows_that_the_first_was_mistaken(quality):
    shorter = {"size": 0.96}
    stays = (1, 0, 1, LEFT), (2, 0, 1, shorter | RIGHT), (3, 6, 11, {"size": 0.978} | LEFT)
    recording = visits(10, *stays, (4, 8, 11, {"size": 1.005, "y": 0.8}))
    assert final_numbers_by_id(recording, quality) == {1: 1, 2: 2, 3: 2, 4: 1}


def test_a_newcomer_who_measures_badly_at_first_does_not_make_a_returner_change_number():
    shorter = {"size": 0.96}
    stays = (1, 0, 1, LEFT), (2, 0, 1, shorter | RIGHT), (3, 6, 12, {"size": 0.978} | LEFT)
    recording = visits(11, *stays, (4, 8, 12, shorter | {"y": 0.8}))
    times = recording.times[recording.frame_of_row]
    entering = (recording.bodies["tracking_id"] == 4) & (times < 8.4)
    recording.bodies["positions"][entering] *= 1.047
    assert numbers_by_id(recording, Quality.LIVE) == {1: {1}, 2: {2}, 3: {1}, 4: {2}}


@BOTH
def test_a_bystander_who_fits_a_little_better_does_not_push_a_returner_out(quality):
    stays = (1, 0, 1, LEFT), (2, 4, 10, {"size": 0.96} | LEFT), (3, 6, 10, {"y": 0.8})
    assert numbers_by_id(visits(9, *stays), quality) == {1: {1}, 2: {1}, 3: {2}}


def test_with_hindsight_a_stand_in_does_not_keep_the_performer_from_their_number():
    stays = (1, 0, 1, LEFT), (2, 6, 15, {"size": 0.945} | RIGHT), (3, 13, 15, LEFT)
    recording = visits(14, *stays)
    assert numbers_by_id(recording, Quality.LIVE)[2] == {1}
    people = appearances_in(recording, FloorSettings())
    assert [set(person.bodies["tracking_id"].tolist()) for person in people] == [{2}, {1, 3}]


def test_an_id_that_comes_straight_back_gets_its_number_from_whoever_stood_in():
    recording = visits(2, (1, 0, 1, LEFT), (2, 1, 3, LEFT), (1, 1.3, 3, {"x": -0.2}))
    seen = watched(recording)
    assert seen[35].slots == [0]
    assert seen[-1].slots == [0, 1]
    assert seen[-1].bodies["tracking_id"].tolist() == [1, 2]


BUILD_M = np.array([0.77, 0.35, 1.0, 1.6])


def test_hips_that_the_sensor_slides_count_for_less_than_another_height():
    slid, taller = np.array([[0.8, 0.35, 1.0, 1.54], [0.8, 0.35, 1.0, 1.66]])
    assert misfit(BUILD_M, slid) < 0.6 * misfit(BUILD_M, taller)


def test_one_spoilt_measure_does_not_make_a_stranger():
    left = Sighting(1, 0, (-1, 2, 0), BUILD_M)
    lunging = Sighting(2, 300, (1, 2, 0), BUILD_M * (1, 1.4, 1, 1))
    assert likeness(left, lunging, alone=False) > 0
