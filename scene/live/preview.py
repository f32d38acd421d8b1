"""Playing a take on the characters without baking it."""

from collections.abc import Callable

import numpy as np

from ...engine.body.frames import blank_bodies
from ...engine.body.motion import Motion
from ...engine.body.people import People
from ...engine.body.poses import Poses
from ...engine.progress import Progress
from ..jobs import BackgroundJob

_SHORTEST_STEP_S = 1 / 60


class Preview:
    """It loops. Until the take is solved, it shows nothing."""

    def __init__(self, name: str, solve: Callable[[Progress], list[Motion]]) -> None:
        self.name = name
        self.is_playing = True
        self.share = 0.0  # of the way through the take
        self.job = BackgroundJob(solve)
        self._shown: People | None = None

    def scrub(self, share: float) -> None:
        self.is_playing, self.share = False, share

    def people_or_none(self, now: float) -> People | None:
        """Raises what solving raised."""
        if not self.job.is_done:
            return None
        passed = now - self._shown.time if self._shown is not None else 0.0
        if self._shown is None or passed >= _SHORTEST_STEP_S:
            motions = sorted(self.job.result(), key=lambda motion: motion.number)
            seconds = motions[0].seconds
            if self.is_playing and seconds:
                self.share = (self.share + passed / seconds) % 1
            self._shown = _people_at(motions, self.share * seconds, now)
        return self._shown


def _people_at(motions: list[Motion], time: float, now: float) -> People:
    poses = Poses.joined([motion.at(np.array([time])) for motion in motions])
    return People(
        time=now,
        numbers=tuple(motion.number for motion in motions),
        names=tuple(motion.name for motion in motions),
        poses=poses,
        quality=poses.confidence.mean(axis=-1),
        bodies=blank_bodies(len(motions)),
        world_from_sensor=np.eye(4),
    )
