"""Timing, and printing each figure beside its baseline from the same run."""

import os
import sys
import time
from collections.abc import Callable
from typing import NoReturn

import numpy as np

_missed: list[str] = []


def seconds_of(work: Callable[[], object], repeats: int = 5) -> np.ndarray:
    """Wall time of each of `repeats` calls."""
    times = np.empty(repeats)
    for repeat in range(repeats):
        began = time.perf_counter()
        work()
        times[repeat] = time.perf_counter() - began
    return times


def best_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The least of several runs, which other programs disturb least."""
    return float(seconds_of(work, repeats).min())


def report(
    what: str,
    figure: float,
    baseline: float,
    unit: str = "s",
    *,
    at_most: float | None = None,
    at_least: float | None = None,
) -> None:
    """One row. `at_most` and `at_least` bound figure / baseline."""
    ratio = figure / baseline
    is_met = (at_most is None or ratio <= at_most) and (at_least is None or ratio >= at_least)
    bounds = {"at most": at_most, "at least": at_least}
    target = ", ".join(f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None)
    verdict = f"  ({target}: {'met' if is_met else 'MISSED'})" if target else ""
    print(f"{what}: {figure:.4g} {unit} against {baseline:.4g} {unit}, ratio {ratio:.3g}{verdict}")
    if not is_met:
        _missed.append(what)


def finish() -> NoReturn:
    """Exit with 1 if a target was missed, and without the shutdown in which bpy can hang."""
    sys.stdout.flush()
    os._exit(bool(_missed))
