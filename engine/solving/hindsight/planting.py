"""Finding each footstep with hindsight, and holding the foot in one place throughout it."""

from typing import Final

import numpy as np

from ...arrays import Floats
from ..model.curves import beyond, ease
from ..model.figure import Figure
from ..model.ground import (
    FLOOR_SLACK_M,
    MOST_FLOOR_ERROR_M,
    PIVOT_SLACK,
    Leg,
    false_rise_m,
    foot_reach_m,
    forward,
    heel_is_down,
    legs_of,
)
from ..model.parts.feet import Footing
from ..sensing.facing import Level, level
from ..sensing.landmarks import ANKLES, HIPS
from .runs import likeliest_states, slices_where
from .smoother import PINNED_WEIGHT, Smoother

# A foot is free when these add up to one. Each is the amount that is enough by itself.
_MOVING_ON_THE_SPOT_M_PER_S: Final = 0.46
_LIFTED_M: Final = 0.09
# Feet are likelier to be moving when the whole body travels.
_QUICKER_TO_MOVE_M_PER_S: Final = 0.12
_TRAVELLING_M_PER_S: Final = (0.2, 0.6)
_TRAVEL_SECONDS: Final = 0.3
_MOST_AGAINST: Final = 2.0
_CHANGE_SECONDS: Final = 0.02
# Two contacts are one if the foot comes down where it was, and never really left.
_SAME_PLACE_M: Final = 0.08
_STEP_LIFT_M: Final = 0.1
_STEP_REACH_M: Final = 0.2
_STRAYED_M: Final = 0.085
_LIGHT_FOOT_M: Final = 0.085  # a foot with a raised heel carries less, and strays more readily
_SHUFFLE_SECONDS: Final = 0.15
_USUAL_RISE_PERCENTILE: Final = 40
_UNEVEN_FEET_M: Final = 0.012
_MOST_USUAL_RISE_M: Final = 0.042

_RELEASE_SECONDS: Final = 0.11
_SWING_SECONDS: Final = 0.028
_SETTLE_SECONDS: Final = 0.04
_LOOSEN_SECONDS: Final = 0.13
_HEEL_SECONDS: Final = 0.045
_STANDING_HEEL_SECONDS: Final = 0.12
_FLOOR_SECONDS: Final = 5.0
_FLOOR_ROUNDS: Final = 3
_ABOVE_FLOOR_WEIGHT: Final = 0.6


def plant_feet(
    points: Floats, headings: Floats, figure: Figure, lock: bool, smoother: Smoother
) -> Footing:
    _follow_floor(points, figure, smoother)
    travel = np.abs(smoother.rate_of(level(points[:, HIPS]).mean(axis=1, keepdims=True)))
    (leg,) = legs_of(figure)
    rise = np.maximum(points[:, ANKLES, 2] - leg.ankle_height_m, 0)
    lower, higher = rise.min(axis=1, keepdims=True), rise.max(axis=1, keepdims=True)
    rise -= false_rise_m(lower, higher, points[:, HIPS, 2:].mean(axis=1), travel, leg)
    ankles, headings = level(points[:, ANKLES]), np.unwrap(headings, axis=0)
    balls = ankles + foot_reach_m(rise, leg) * forward(headings)
    speed = np.minimum(np.abs(smoother.rate_of(balls)), np.abs(smoother.rate_of(ankles)))
    travelling = ease(smoother.blur(travel, _TRAVEL_SECONDS), *_TRAVELLING_M_PER_S)
    moving = speed / (_MOVING_ON_THE_SPOT_M_PER_S - _QUICKER_TO_MOVE_M_PER_S * travelling)
    against = np.minimum(moving**2 + (rise / _LIFTED_M) ** 2 - 1, _MOST_AGAINST)
    steps = [
        (span, side)
        for side in range(2)
        for span in _footsteps(against[:, side], balls[:, side], rise[:, side], smoother)
    ]
    planted = np.zeros(rise.shape)
    for step in steps:
        planted[step] = 1
    flat = np.maximum(ease(smoother.blur(planted, _SETTLE_SECONDS), 0.05, 0.7), planted)
    give = ease(smoother.blur(planted, _LOOSEN_SECONDS), 0.45, 0.0) * (1 - planted)
    if not lock:
        return Footing(_ankles_over(balls, rise, headings, leg), headings, planted, flat, give)

    held = np.zeros((*rise.shape, 2))
    for step in steps:
        off = headings[step] - np.median(headings[step])
        # A rise that lasts is the floor's error, unless the other foot stands clearly lower.
        lasting = np.minimum(rise[step], rise[step[0], 1 - step[1]] + _UNEVEN_FEET_M)
        usual = min(np.percentile(lasting, _USUAL_RISE_PERCENTILE), _MOST_USUAL_RISE_M)
        held[step][:, 0] = beyond(off, PIVOT_SLACK) - off
        held[step][:, 1] = -rise[step] * heel_is_down(rise[step] - usual)
    weights = 1 + PINNED_WEIGHT * planted
    held = smoother.smooth(held, weights, {1: _RELEASE_SECONDS**2})
    headings, rise = headings + held[..., 0], rise + held[..., 1]
    standing = planted * (1 - travelling)
    calm = np.ones(rise.shape), {2: _HEEL_SECONDS**4 + _STANDING_HEEL_SECONDS**4 * standing}
    rise = np.maximum(smoother.smooth(rise[..., None], *calm)[..., 0], 0)

    balls = ankles + foot_reach_m(rise, leg) * forward(headings)
    places = np.zeros_like(balls)
    for step in steps:
        places[step] = _middle(balls[step]) - balls[step]
    shifts = smoother.smooth(_pairs(places), weights, {1: _RELEASE_SECONDS**2})
    balls = smoother.smooth(_pairs(balls) + shifts, weights, {2: _SWING_SECONDS**4}) @ (1, 1j)
    return Footing(_ankles_over(balls, rise, headings, leg), headings, planted, flat, give)


def _ankles_over(balls: Level, rise: Floats, headings: Floats, leg: Leg) -> Floats:
    """(frames, 2, 3) the ankles that put the balls of the feet there."""
    places = balls - foot_reach_m(rise, leg) * forward(headings)
    return np.stack([places.real, places.imag, leg.ankle_height_m + rise], axis=-1)


def _pairs(places: Level) -> Floats:
    return np.stack([places.real, places.imag], axis=-1)


def _middle(places: Level) -> complex:
    return complex(np.median(places.real), np.median(places.imag))


def _footsteps(against: Floats, balls: Level, rise: Floats, smoother: Smoother) -> list[slice]:
    down = likeliest_states(-against * smoother.seconds, np.full(len(rise), _CHANGE_SECONDS))
    joined: list[slice] = []
    place = 0j
    for span in slices_where(down):
        here = _middle(balls[span])
        between = slice(joined[-1].stop if joined else 0, span.start + 1)
        if (
            joined
            and abs(here - place) < _SAME_PLACE_M
            and rise[between].max() < _STEP_LIFT_M
            and np.abs(balls[between] - place).max() < _STEP_REACH_M
        ):
            joined[-1] = slice(joined[-1].start, span.stop)
        else:
            joined.append(span)
            place = here
    return [
        part for span in joined for part in _split_where_shuffled(span, balls, rise, smoother.times)
    ]


def _split_where_shuffled(span: slice, balls: Level, rise: Floats, times: Floats) -> list[slice]:
    """A foot that creeps along the floor gets a place for each part of its way."""
    parts, pending = [], [span]
    while pending:
        span = pending.pop()
        places, count = balls[span], span.stop - span.start
        if count < 2:
            continue
        before = np.arange(1, count)
        excess = (places - places.mean()).cumsum()[:-1]
        apart = np.abs(excess) * count / (before * (count - before))
        cut = int((apart * np.abs(excess)).argmax())
        if apart[cut] * (1 + rise[span].mean() / _LIGHT_FOOT_M) < _STRAYED_M:
            parts.append(span)
            continue
        moment = times[span.start + cut]
        stop, start = np.searchsorted(times, moment + np.array([-1, 1]) * _SHUFFLE_SECONDS).tolist()
        pending += [slice(span.start, stop), slice(start, span.stop)]
    return parts


def _follow_floor(points: Floats, figure: Figure, smoother: Smoother) -> None:
    """Move the whole body by what the lower foot says is wrong with the floor's height."""
    lowest = points[:, ANKLES, 2].min(axis=1, keepdims=True) - figure.ankle_height_m
    plausible = lowest < MOST_FLOOR_ERROR_M
    heights, weights = (lowest * plausible)[..., None], plausible * 1.0
    for _ in range(_FLOOR_ROUNDS):
        floor = smoother.smooth(heights, weights, {1: _FLOOR_SECONDS**2})[..., 0]
        weights = plausible * np.where(lowest > floor, _ABOVE_FLOOR_WEIGHT, 1.0)
    points[..., 2] -= beyond(floor, FLOOR_SLACK_M)
