"""Lasting identities with hindsight: every stretch is measured whole before it is matched."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from ...arrays import Floats, Ints
from ...body.frames import JointRecording
from ...body.proportions import proportions_of, tracked_bone_lengths_m
from ...maths.vectors import length
from .matching import GHOST_SECONDS, Sighting, best_pairs, is_unbroken, likeness

# Of two who could be the same absent person, the later must fit this much better.
_HEAD_START_LIKENESS: Final = 6.0
_HEAD_START_SECONDS: Final = 1.0  # less counts for less, as after a restart
_MAX_TOGETHER: Final = 6
_MAX_REMEMBERED: Final = 12
_MEASURED_ROWS: Final = 600


@dataclass(frozen=True, eq=False)
class _Stretch:
    rows: Ints
    first: Sighting
    last: Sighting


def rows_of_each_person(recording: JointRecording, middles: Floats) -> list[Ints]:
    """For a cleaned recording in sensor space; in the order in which people first appear."""
    people: list[list[_Stretch]] = []
    for arrivals in _arriving_together(_stretches(recording, middles)):
        known = sorted(people, key=lambda person: -person[-1].last.time)[:_MAX_REMEMBERED]
        pairs = best_pairs(_gains(arrivals, known))
        for index, stretch in enumerate(arrivals):
            if index in pairs:
                known[pairs[index]].append(stretch)
            else:
                people.append([stretch])
    return [np.concatenate([stretch.rows for stretch in person]) for person in people]


def _stretches(recording: JointRecording, middles: Floats) -> list[_Stretch]:
    ids, frames = recording.bodies["tracking_id"], recording.frame_of_row
    order = np.lexsort((frames, ids))
    # Bodies that share an id within a frame are told apart by their order.
    is_first = np.append(True, (np.diff(ids[order]) != 0) | (np.diff(frames[order]) != 0))
    places = np.arange(len(order))
    repeats = places - np.maximum.accumulate(places * is_first)
    regrouped = repeats.argsort(kind="stable")
    order, repeats = order[regrouped], repeats[regrouped]
    times = recording.times[frames]
    continues = (np.diff(ids[order]) == 0) & (np.diff(repeats) == 0)
    continues &= is_unbroken(np.diff(times[order]), length(np.diff(middles[order], axis=0)))
    stretches = []
    for rows in np.split(order, np.flatnonzero(~continues) + 1):
        measured = recording.bodies[rows[:: 1 + len(rows) // _MEASURED_ROWS]]
        proportions = proportions_of(tracked_bone_lengths_m(measured))
        first, last = (
            Sighting(int(ids[row]), float(times[row]), middles[row].tolist(), proportions)
            for row in (rows[0], rows[-1])
        )
        stretches.append(_Stretch(rows, first, last))
    return sorted(stretches, key=lambda stretch: (stretch.first.time, stretch.first.tracking_id))


def _arriving_together(stretches: list[_Stretch]) -> list[list[_Stretch]]:
    """Groups whose members were all in view at once, and so are different people."""
    groups: list[list[_Stretch]] = []
    for stretch in stretches:
        began = stretch.first.time
        if (
            groups
            and len(groups[-1]) < _MAX_TOGETHER
            and all(began <= s.last.time for s in groups[-1])
        ):
            groups[-1].append(stretch)
        else:
            groups.append([stretch])
    return groups


def _gains(arrivals: list[_Stretch], known: list[list[_Stretch]]) -> list[list[float]]:
    alone = sum(not _is_ghost(person) for person in known) <= 1
    gains = []
    for new in arrivals:
        lead = min((arrivals[-1].first.time - new.first.time) / _HEAD_START_SECONDS, 1.0)
        alike = [_likeness(person, new, alone=alone) for person in known]
        gains.append([each + _HEAD_START_LIKENESS * lead * (each > 0) for each in alike])
    return gains


def _is_ghost(person: list[_Stretch]) -> bool:
    return all(each.last.time - each.first.time < GHOST_SECONDS for each in person)


def _likeness(person: list[_Stretch], newcomer: _Stretch, *, alone: bool) -> float:
    last = person[-1].last
    if last.time >= newcomer.first.time:
        return -np.inf
    best_measured = max(person, key=lambda stretch: len(stretch.rows)).last.proportions
    return likeness(
        Sighting(last.tracking_id, last.time, last.place, best_measured),
        newcomer.first,
        alone=alone,
    )
