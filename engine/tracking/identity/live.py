"""Lasting identities from the past alone."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.frames import Bodies
from ...body.kinect_joints import MAX_PEOPLE
from ...body.proportions import proportions_of, tracked_bone_lengths_m
from .matching import Sighting, best_pairs, is_unbroken, likeness

_WAIT_SECONDS: Final = 0.4  # how long a doubtful newcomer is measured before getting a number
_SURE_LIKENESS: Final = 10.0  # no need to wait
# People enter at the edge of the view, where they measure badly, so a new number is on trial.
_TRIAL_SECONDS: Final = 6.0
_TRIAL_LIKENESS: Final = 3.0
_EARLY_SAMPLES: Final = 12
_TRIAL_SAMPLE_SECONDS: Final = 0.12
_SAMPLE_SECONDS: Final = 0.5
_MAX_SAMPLES: Final = 60
_MAX_REMEMBERED_IDS: Final = 256
_GHOST_SECONDS: Final = 0.5  # the sensor sees people in chairs and coats, but not for long


@dataclass(eq=False)
class Track:
    """One tracking id, for as long as it stays in sight."""

    tracking_id: int
    began: float
    first_place: list[float]
    time: float
    place: list[float]
    slot: int | None = None
    is_on_trial: bool = True
    next_sample: float = -math.inf
    bone_lengths_m: deque[Floats] = field(default_factory=lambda: deque(maxlen=_MAX_SAMPLES))

    def proportions(self) -> Floats:
        return proportions_of(np.array(self.bone_lengths_m))


class Roster:
    """Gives each body a slot from 0 to 5, which is theirs even while they are away."""

    def __init__(self) -> None:
        self.owners: dict[int, Track] = {}
        self.numbers: dict[int, int] = {}  # by tracking id, oldest first
        self._tracks: dict[tuple[int, int], Track] = {}

    def step(
        self, time: float, bodies: Bodies, middles: Floats
    ) -> tuple[list[tuple[int, int]], list[int]]:
        """(slot, row) by rising slot, and the slots whose past no longer applies."""
        ids = bodies["tracking_id"].tolist()
        tracks, measured = [], False
        for row, place in enumerate(middles.tolist()):
            track = self._follow((ids[row], ids[:row].count(ids[row])), time, place)
            if time >= track.next_sample or len(track.bone_lengths_m) < _EARLY_SAMPLES:
                track.bone_lengths_m.append(tracked_bone_lengths_m(bodies[row : row + 1])[0])
                pause = _TRIAL_SAMPLE_SECONDS if track.is_on_trial else _SAMPLE_SECONDS
                track.next_sample, measured = time + pause, True
            tracks.append(track)
        undecided = measured or any(track.slot is None for track in tracks)
        changed = self._assign(time, tracks) if undecided else []
        seats = [(track.slot, row) for row, track in enumerate(tracks) if track.slot is not None]
        return sorted(seats), changed

    def _follow(self, key: tuple[int, int], time: float, place: list[float]) -> Track:
        track = self._tracks.get(key)
        if track is None or not is_unbroken(abs(time - track.time), math.dist(place, track.place)):
            self._tracks = {k: t for k, t in self._tracks.items() if is_unbroken(time - t.time, 0)}
            track = self._tracks[key] = Track(key[0], time, place, time, place)
        track.time, track.place = time, place
        return track

    def _assign(self, time: float, present: list[Track]) -> list[int]:
        for track in present:
            track.is_on_trial &= track.slot is None or time - track.began < _TRIAL_SECONDS
        newcomers = sorted((t for t in present if t.is_on_trial), key=lambda t: t.tracking_id)
        away = [slot for slot, owner in self.owners.items() if owner not in present]
        gains = [[self._likeness(slot, track) for slot in away] for track in newcomers]
        pairs = best_pairs(gains)
        changed = []
        for row, track in enumerate(newcomers):
            has_waited = time - track.began >= _WAIT_SECONDS
            if row in pairs and (has_waited or gains[row][pairs[row]] > _SURE_LIKENESS):
                changed += self._give_back(away[pairs[row]], track)
        for row, track in enumerate(newcomers):
            could_be_known = any(gain > -math.inf for gain in gains[row])
            if track.slot is None and (not could_be_known or time - track.began >= _WAIT_SECONDS):
                changed += self._give_new(track, present)
        return changed

    def _likeness(self, slot: int, newcomer: Track) -> float:
        owner = self.owners[slot]
        if owner.time >= newcomer.began:
            return -math.inf  # they were in view together
        gain = likeness(
            Sighting(owner.tracking_id, owner.time, owner.place, owner.proportions()),
            Sighting(
                newcomer.tracking_id, newcomer.began, newcomer.first_place, newcomer.proportions()
            ),
        )
        return gain if newcomer.slot is None else gain - _TRIAL_LIKENESS

    def _give_back(self, slot: int, track: Track) -> list[int]:
        vacated = [] if track.slot is None else [track.slot]
        for other in vacated:
            del self.owners[other]
        track.bone_lengths_m = deque(
            [*self.owners[slot].bone_lengths_m, *track.bone_lengths_m], _MAX_SAMPLES
        )
        track.is_on_trial = False
        self._seat(slot, track)
        return vacated

    def _give_new(self, track: Track, present: list[Track]) -> list[int]:
        def claim(slot: int) -> tuple[bool, float]:
            """The weakest goes: an empty slot or a ghost's, else that of whoever left first."""
            owner = self.owners.get(slot)
            if owner is None or (
                owner.is_on_trial
                and owner.time - owner.began < _GHOST_SECONDS < track.time - owner.time
            ):
                return False, slot
            return True, owner.time

        free = [slot for slot in range(MAX_PEOPLE) if self.owners.get(slot) not in present]
        if not free:
            return []
        slot = min(free, key=claim)
        self._seat(slot, track)
        return [slot]

    def _seat(self, slot: int, track: Track) -> None:
        if former := self.owners.get(slot):
            former.slot, former.is_on_trial = None, True
        self.owners[slot], track.slot = track, slot
        self.numbers.pop(track.tracking_id, None)
        self.numbers[track.tracking_id] = slot + 1
        if len(self.numbers) > _MAX_REMEMBERED_IDS:
            del self.numbers[next(iter(self.numbers))]
