"""What tracking costs beside the live solver, and how fast a whole take is refined."""

import time
from unittest.mock import patch

import numpy as np
from measure import best_seconds, finish, report

from livebody.engine.simulation.simulate import simulate
from livebody.engine.solving.live import LiveSolver
from livebody.engine.tracking.live import LiveTracker
from livebody.engine.tracking.settings import Quality, TrackingSettings
from livebody.engine.tracking.whole_take import track_recording

LIVE_SECONDS = 15
TAKE_SECONDS = 120


def live_medians_ms(people: int) -> tuple[float, float]:
    """Of a frame's tracking less its solving, and of its solving."""
    solve, solving_s, whole_s = LiveSolver.step, [], []

    def timed_solve(*arguments: object, **keywords: object) -> object:
        began = time.perf_counter()
        poses = solve(*arguments, **keywords)
        solving_s.append(time.perf_counter() - began)
        return poses

    tracker, settings = LiveTracker(), TrackingSettings(recognise=False)
    with patch.object(LiveSolver, "step", timed_solve):
        for frame in simulate(LIVE_SECONDS, people).frames():
            began = time.perf_counter()
            if tracker.step(frame.stamp, frame, settings):
                whole_s.append(time.perf_counter() - began)
    return 1000 * np.median(np.subtract(whole_s, solving_s)), 1000 * np.median(solving_s)


def main() -> None:
    for people in (1, 6):
        report(f"Tracking {people} against solving them", *live_medians_ms(people), "ms")
    recording, settings = simulate(TAKE_SECONDS), TrackingSettings(recognise=False)
    refining_s = best_seconds(lambda: track_recording(recording, settings, Quality.REFINED), 2)
    report("A take's length against refining it", TAKE_SECONDS, refining_s, at_least=50)


if __name__ == "__main__":
    main()
    finish()
