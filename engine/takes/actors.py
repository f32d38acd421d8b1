"""Lasting numbers for people who arrive already solved, the same live and from a take."""

from dataclasses import replace

import numpy as np

from ..body.frames import PoseFrame
from ..body.kinect_joints import MAX_PEOPLE
from ..body.motion import Motion
from ..body.poses import Poses


class ActorRoster:
    """Numbers actors in order of arrival. A seventh takes over from whoever left first."""

    def __init__(self) -> None:
        self._number_of: dict[int, int] = {}  # least recently seen first

    def numbers(self, actors: tuple[int, ...]) -> dict[int, int]:
        """Each number in use, rising, with its row in `actors`."""
        rows = {}
        for row, actor in enumerate(actors):
            number = self._number_of.pop(actor, None) or self._free_number_or_none(actors)
            if number:
                self._number_of[actor], rows[number] = number, row
        return dict(sorted(rows.items()))

    def _free_number_or_none(self, present: tuple[int, ...]) -> int | None:
        if len(self._number_of) < MAX_PEOPLE:
            return len(self._number_of) + 1
        gone = next((actor for actor in self._number_of if actor not in present), None)
        return None if gone is None else self._number_of.pop(gone)


def motions_of_actors(frames: list[tuple[float, PoseFrame]], seconds: float) -> tuple[Motion, ...]:
    """One motion for each person in these timed frames, the one seen longest first."""
    roster = ActorRoster()
    seen: dict[int, list[tuple[float, str, Poses]]] = {}
    for time, frame in frames:
        for number, row in roster.numbers(frame.actors).items():
            seen.setdefault(number, []).append((time, frame.names[row], frame.poses[row : row + 1]))
    motions = []
    for number, rows in seen.items():
        times, names, parts = zip(*rows, strict=True)
        poses = Poses.joined(parts)
        offsets = np.broadcast_to(np.median(poses.offsets, axis=0), poses.offsets.shape)
        poses = replace(poses, offsets=offsets)
        motions.append(Motion(np.array(times), poses, seconds, number, names[-1]))
    return tuple(sorted(motions, key=lambda motion: -len(motion.times)))
