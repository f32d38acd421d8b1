"""Lasting identities from the past alone."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.frames import Bodies
from ...body.names import MAX_PEOPLE
from ...body.proportions import proportions_of, tracked_bone_lengths_m
from .matching import GHOST_SECONDS, Sighting, best_pairs, is_unbroken, likeness

_WAIT_SECONDS: Final = 0.4  # how long a doubtful newcomer is measured before getting a number
_SURE_LIKENESS: Final = 11.0  # no need to wait
# People enter at the edge of the view, where they measure badly, so any number is on trial.
_TRIAL_SECONDS: Final = 6.0
_TRIAL_LIKENESS: Final = 3.0  # what it takes to change a number that has been given
_SECOND_LOOK_SECONDS: Final = 2.0  # by then, good samples outnumber the early ones
_REVIEW_SECONDS: Final = 0.4  # between looks at the numbers on trial
_AGREEING_SECONDS: Final = 1.0  # how long those looks must ask for the same change
_LONGEST_WAIT_SECONDS: Final = 2.0  # of a newcomer, for them to agree
_HOLDING_GAIN: Final = 1e3  # outweighs any likeness
_EARLY_SAMPLES: Final = 12
_TRIAL_SAMPLE_SECONDS: Final = 0.12
_SAMPLE_SECONDS: Final = 0.5
_MAX_SAMPLES: Final = 60
_MAX_REMEMBERED_IDS: Final = 256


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
    taken_for: "Track | None" = None  # whose number they were given, while that is on trial
    _lengths_m: deque[Floats] = field(default_factory=lambda: deque(maxlen=_MAX_SAMPLES))
    _earlier_lengths_m: list[Floats] = field(default_factory=list)  # from before they returned
    _proportions: Floats | None = None
    _own_proportions: Floats | None = None

    @property
    def is_ghost(self) -> bool:
        return not self._earlier_lengths_m and self.time - self.began < GHOST_SECONDS

    def add_sample(self, bone_lengths_m: Floats) -> None:
        self._lengths_m.append(bone_lengths_m)
        self._proportions = self._own_proportions = None
        is_early = self.time - self.began < _TRIAL_SECONDS
        pause = _TRIAL_SAMPLE_SECONDS if is_early else _SAMPLE_SECONDS
        self.next_sample = (
            self.time + pause if len(self._lengths_m) >= _EARLY_SAMPLES else -math.inf
        )

    def take_for(self, former: "Track | None") -> None:
        """Count their measurements as this person's too, or with None, no longer."""
        self.taken_for, self._proportions = former, None
        self._earlier_lengths_m = former._known_lengths_m() if former else []

    def proportions(self) -> Floats:
        if self._proportions is None:
            self._proportions = proportions_of(np.array(self._known_lengths_m()))
        return self._proportions

    def own_proportions(self) -> Floats:
        """By this tracking id alone."""
        if self._own_proportions is None:
            self._own_proportions = proportions_of(np.array(self._lengths_m))
        return self._own_proportions

    def _known_lengths_m(self) -> list[Floats]:
        return [*self._earlier_lengths_m, *self._lengths_m][-_MAX_SAMPLES:]


class Roster:
    """Gives each body a slot from 0 to 5, which is theirs even while they are away."""

    def __init__(self) -> None:
        self.owners: dict[int, Track] = {}
        self.numbers: dict[int, int] = {}  # by tracking id, oldest first
        self._tracks: dict[tuple[int, int], Track] = {}
        self._reviewed = -math.inf
        self._moves: dict[Track, Track | None] = {}  # the changes that the last review asked for
        self._moves_since = -math.inf

    def step(
        self, time: float, bodies: Bodies, middles: Floats
    ) -> tuple[list[tuple[int, int]], list[int]]:
        """(slot, row) by rising slot, and the slots whose past no longer applies."""
        ids = bodies["tracking_id"].tolist()
        tracks, seats, lengths_m = [], [], None
        for row, place in enumerate(middles.tolist()):
            track = self._follow((ids[row], ids[:row].count(ids[row])), time, place)
            if time >= track.next_sample:
                lengths_m = tracked_bone_lengths_m(bodies) if lengths_m is None else lengths_m
                track.add_sample(lengths_m[row])
            tracks.append(track)
            if track.slot is not None:
                seats.append((track.slot, row))
        if len(seats) == len(tracks) and abs(time - self._reviewed) < _REVIEW_SECONDS:
            return sorted(seats), []
        self._reviewed = time
        changed = self._assign(time, tracks)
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
        changed = []
        for owner in list(self.owners.values()):
            if owner.taken_for in present:  # the earlier id is back, so these are two people
                changed += self._take_back(owner)
        for track in present:
            track.is_on_trial &= track.slot is None or time - track.began < _TRIAL_SECONDS
        newcomers = sorted((t for t in present if t.is_on_trial), key=lambda t: t.tracking_id)
        return changed + self._match(time, newcomers, present) if newcomers else changed

    def _match(self, time: float, newcomers: list[Track], present: list[Track]) -> list[int]:
        """Matches all who are on trial afresh, so that one returner can correct another."""
        changed = []
        away = [owner for owner in self.owners.values() if owner not in present]
        away += [track.taken_for for track in newcomers if track.taken_for]
        gains = [[self._gain(owner, track, present) for owner in away] for track in newcomers]
        pairs = best_pairs(gains)
        matches = {newcomers[row]: away[column] for row, column in pairs.items()}
        seated = [track for track in newcomers if track.slot is not None]
        moves = {t: matches.get(t) for t in seated if matches.get(t) is not t.taken_for}
        if moves != self._moves:
            self._moves, self._moves_since = moves, time
        is_alone = len(present) == len(away) == 1
        if moves and not is_alone and self._is_too_soon_to_move(time, newcomers):
            return []
        for track in moves:
            changed += self._take_back(track)
        for row, column in pairs.items():
            track = newcomers[row]
            has_waited = time - track.began >= _WAIT_SECONDS
            if not track.taken_for and (has_waited or gains[row][column] > _SURE_LIKENESS):
                changed += self._give_back(away[column], track)
        for row, track in enumerate(newcomers):
            could_be_known = any(gain > -math.inf for gain in gains[row])
            if track.slot is None and (not could_be_known or time - track.began >= _WAIT_SECONDS):
                changed += self._give_new(track, present)
        return changed

    def _is_too_soon_to_move(self, time: float, newcomers: list[Track]) -> bool:
        """A change makes a character jump to somebody else, so one odd pose must not cause it."""
        return abs(time - self._moves_since) < _AGREEING_SECONDS and all(
            time - track.began < _LONGEST_WAIT_SECONDS for track in newcomers if track.slot is None
        )

    def _gain(self, owner: Track, newcomer: Track, present: list[Track]) -> float:
        """Their likeness, weighted in favour of the numbers as they stand."""
        gain, seconds = self._likeness(owner, newcomer, present), newcomer.time - newcomer.began
        if newcomer.taken_for is owner:
            gain += _TRIAL_LIKENESS
            if seconds < _SECOND_LOOK_SECONDS:
                gain = max(gain, _TRIAL_LIKENESS)
        elif owner.slot is None and seconds < _WAIT_SECONDS:
            return min(gain, 0.0)  # too early to ask for a number that is in use
        elif newcomer.slot is not None and not newcomer.taken_for:
            gain -= _TRIAL_LIKENESS
        # Returners may exchange numbers, but a bystander must not push one out.
        return gain + _HOLDING_GAIN if newcomer.taken_for and gain > 0 else gain

    def _likeness(self, owner: Track, newcomer: Track, present: list[Track]) -> float:
        if owner.time >= newcomer.began:
            return -math.inf  # they were in view together
        known = {*present, *(each for each in self.owners.values() if not each.is_ghost)}
        own = newcomer.own_proportions()
        return likeness(
            Sighting(owner.tracking_id, owner.time, owner.place, owner.proportions()),
            Sighting(newcomer.tracking_id, newcomer.began, newcomer.first_place, own),
            alone=known <= {owner, newcomer},
        )

    def _take_back(self, track: Track) -> list[int]:
        former, slot = track.taken_for, track.slot
        if former is None or slot is None:
            return []
        self._seat(slot, former)
        former.is_on_trial = False
        track.take_for(None)
        return [slot]

    def _give_back(self, former: Track, track: Track) -> list[int]:
        assert former.slot is not None
        vacated = [] if track.slot is None else [track.slot]
        for other in vacated:
            del self.owners[other]
        track.take_for(former)
        self._seat(former.slot, track)
        return vacated

    def _give_new(self, track: Track, present: list[Track]) -> list[int]:
        def claim(slot: int) -> tuple[bool, float]:
            """The weakest goes: an empty slot or a ghost's, else that of whoever left first."""
            owner = self.owners.get(slot)
            if owner is None or (owner.is_ghost and track.time - owner.time > GHOST_SECONDS):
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
            former.slot, former.taken_for, former.is_on_trial = None, None, True
        self.owners[slot], track.slot = track, slot
        self.numbers.pop(track.tracking_id, None)
        self.numbers[track.tracking_id] = slot + 1
        if len(self.numbers) > _MAX_REMEMBERED_IDS:
            del self.numbers[next(iter(self.numbers))]
