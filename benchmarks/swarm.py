"""What a step of the swarm costs, and the cut-out of the augmented view."""

from collections.abc import Callable
from itertools import cycle

import numpy as np
from measure import best_seconds, finish, report

from livebody.engine.augmented.settings import InFront
from livebody.engine.augmented.surfaces import cut_out_or_none, needed_images
from livebody.engine.imaging.images import ImageRequest
from livebody.engine.imaging.synthesis import ImageSynthesiser
from livebody.engine.simulation.simulate import simulate
from livebody.engine.simulation.troupe import Troupe
from livebody.engine.swarm.crowd import Crowd
from livebody.engine.swarm.flight import positions_of, settled_flock, step_times
from livebody.engine.swarm.flock import STEPS_PER_SECOND
from livebody.engine.swarm.settings import SwarmSettings

FRAME_MS = 1000 / STEPS_PER_SECOND
SECONDS = 4  # a hand comes up, holds the swarm and drops
RUNS = 5


def step_ms(count: int, people: int) -> float:
    """The mean over the performance, with each step's best run."""
    settings, times = SwarmSettings(count=count), step_times(SECONDS, count)
    performance = positions_of(Troupe(people).motions(SECONDS), times)

    def stepper() -> Callable[[], None]:
        flock, moments = settled_flock(settings), cycle(performance)
        return lambda: flock.step(Crowd(range(people), next(moments)), settings)

    runs = [[best_seconds(step, 1) for _ in times] for step in [stepper() for _ in range(RUNS)]]
    return 1000 * float(np.min(runs, axis=0).mean())


def cut_out_ms(in_front: InFront) -> float:
    frame = list(simulate(1).frames())[-1]
    images = ImageSynthesiser().images_of(frame, ImageRequest(needed_images(in_front)))
    return 1000 * best_seconds(lambda: cut_out_or_none(images, in_front), 20)


def main() -> None:
    for people in (1, 6):
        few, many = step_ms(1000, people), step_ms(10_000, people)
        report(f"1,000 bees round {people} against a frame", few, FRAME_MS, "ms", at_most=0.25)
        report(f"10,000 bees round {people} against 1,000", many, few, "ms", at_most=15)
    for in_front in (InFront.PEOPLE, InFront.ROOM):
        report(f"Cutting out {in_front} against a frame", cut_out_ms(in_front), FRAME_MS, "ms")


if __name__ == "__main__":
    main()
    finish()
