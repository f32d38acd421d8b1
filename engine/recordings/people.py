"""Whose body each row of a log is, where its label does not say."""

from typing import Final

import numpy as np

from ..arrays import Floats, Ints
from ..body.kinect_joints import MAX_PEOPLE, kinect_joints
from ..errors import InputError, Warn
from ..maths.vectors import length
from .rows import Log

MAX_BODIES: Final = 1000

_SHOULDERS: Final = kinect_joints("Shoulder")
_APART_M: Final = 0.25  # no two people are nearer than this for long
_FARTHEST_STEP_M: Final = 0.5


def mend_labels(log: Log, warn: Warn) -> None:
    """Changes the rows' ids if they are absent, rounded by a spreadsheet, or count the rows.

    The positions must be in metres.
    """
    shoulders = log.rows["positions"][:, _SHOULDERS].mean(axis=1)
    seen = np.flatnonzero(np.isfinite(shoulders[:, 0]))
    ids, times = log.rows["tracking_id"], log.rows["time"]
    labels = len(np.unique(ids[seen]))
    order = seen[np.lexsort((ids[seen], times[seen]))]
    shared = (np.diff(times[order]) == 0) & (np.diff(ids[order]) == 0)
    gaps_m = length(np.diff(shoulders[order], axis=0))[shared]
    if labels > max(MAX_PEOPLE, len(seen) / 2) or (len(gaps_m) and np.median(gaps_m) > _APART_M):
        warn(f"{log.file_name} does not say which body is whose, so they were told apart by place.")
        ids[:] = 0
        ids[order] = _followed(log, order, shoulders[order])
    if len(np.unique(ids)) > MAX_BODIES:
        raise InputError(
            f"{log.file_name} has more than the limit of {MAX_BODIES:,} different bodies. "
            "Check its body column, or split the file."
        )


def check_crowd(log: Log, rows: Ints, times: Floats) -> None:
    """`rows` are bodies, and `times` theirs."""
    _, firsts, counts = np.unique(times, return_index=True, return_counts=True)
    if counts.max(initial=0) > MAX_PEOPLE:
        raise InputError(
            f"{log.place(rows[firsts[counts.argmax()]])}: {counts.max()} bodies share one time, "
            f"and the limit is {MAX_PEOPLE}. Check the time and body columns."
        )


def _followed(log: Log, rows: Ints, places: Floats) -> list[int]:
    """An id for each of `rows`, which are in order of time: that of the nearest body before."""
    times = log.rows["time"][rows]
    check_crowd(log, rows, times)
    last_places: dict[int, Floats] = {}
    ids: list[int] = []
    for frame in np.split(places, np.flatnonzero(np.diff(times)) + 1):
        known = list(last_places)
        gaps_m = length(frame[:, None] - np.reshape([*last_places.values()], (-1, 3)))
        found: dict[int, int] = {}
        for pair in gaps_m.argsort(axis=None).tolist():
            body, other = divmod(pair, len(known))
            if gaps_m[body, other] > _FARTHEST_STEP_M or len(found) == len(frame):
                break
            if body not in found and known[other] not in found.values():
                found[body] = known[other]
        for body, place in enumerate(frame):
            ids.append(found.get(body, len(ids) + 1))
            last_places.pop(ids[-1], None)
            last_places[ids[-1]] = place
        last_places = dict(list(last_places.items())[-MAX_PEOPLE:])
    return ids
