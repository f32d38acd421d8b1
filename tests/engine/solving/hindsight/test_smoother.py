import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solveh_banded

from livebody.engine.solving.hindsight.banded import solve_banded
from livebody.engine.solving.hindsight.runs import likeliest_states
from livebody.engine.solving.hindsight.smoother import Smoother


@given(width=st.integers(1, 3), frames=st.integers(4, 70), seed=st.integers(0, 999))
def test_banded_solver_matches_scipy(width, frames, seed):
    random = np.random.default_rng(seed)
    bands = random.uniform(-1, 1, (width + 1, 2, frames))
    bands[0] += 2 * width + 1
    for step in range(1, width + 1):
        bands[step, :, -step:] = 0
    right = random.normal(size=(3, 2, frames))
    solved = solve_banded(bands, right)
    for system in range(2):
        expected = solveh_banded(bands[:, system], right[:, system].T, lower=True)
        assert pytest.approx(expected, abs=1e-9) == solved[:, system].T


def test_jerk_smoother_keeps_free_fall_exactly_at_uneven_times():
    times = np.random.default_rng(0).uniform(0.02, 0.07, 60).cumsum()
    fall = (-9.81 / 2 * times**2)[:, None, None]
    smoothed = Smoother(times).smooth(fall, np.ones((60, 1)), {3: 0.1**6})
    assert smoothed == pytest.approx(fall, abs=1e-6)


@given(frames=st.integers(1, 8), seed=st.integers(0, 999))
def test_likeliest_states_are_the_best_of_all(frames, seed):
    random = np.random.default_rng(seed)
    evidence, costs = random.normal(size=frames), random.uniform(0, 2, frames)

    def merit(states):
        return evidence @ states - costs[1:] @ np.diff(states)

    best = max(
        merit(np.array(states)) for states in itertools.product([False, True], repeat=frames)
    )
    assert merit(likeliest_states(evidence, costs)) == pytest.approx(best)
