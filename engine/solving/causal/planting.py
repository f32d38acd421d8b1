"""Planting feet as they land, and letting go when they plainly leave."""

from typing import Final

import numpy as np

from ...arrays import Bools, Floats
from ..model.curves import beyond, clamp, ease, wrapped
from ..model.figure import Figure
from ..model.ground import (
    FLOOR_SLACK_M,
    MOST_FLOOR_ERROR_M,
    PIVOT_SLACK,
    ankle_rise_m,
    heel_is_down,
)
from ..model.parts.feet import Footing, ankle_to_ball, ankles_over
from ..sensing.facing import level
from ..sensing.landmarks import ANKLES, KNEES, LEFT_HIP, RIGHT_HIP
from .memory import Memory

# A foot is free when these add up to about one. Each is the amount that is enough by itself.
_LANDING_M_PER_S: Final = 0.35
_LEAVING_M2_PER_S: Final = 0.026  # speed away from its place, times the distance
_STRAYED_M: Final = 0.1
_LIFTED_M: Final = 0.07
_TIPTOE_M: Final = 0.045  # a rise of both heels at once, which is no lift
_HOVERING_M: Final = 0.045
_FREE_SUM: Final = (0.3, 1.4)
_SUPPORT_M: Final = 0.05  # the lower foot carries the weight, and is slower to let go
_SUPPORT_GRIP: Final = 0.65
_KNEE_M_PER_S: Final = 1.9
_STILL_KNEE_SHARE: Final = 0.13
_CATCH_UP_PER_SECOND: Final = 6.5
_FIND_PLACE_PER_SECOND: Final = 6.0
_SETTLE_PER_SECOND: Final = 8.2

_FLOOR_FALLS_PER_SECOND: Final = 1.0
_FLOOR_RISES_PER_SECOND: Final = 0.25
_PLAIN_FLOOR_ERROR_M: Final = (0.08, 0.05)  # no slack is left, or the feet would hover
_SET_DOWN_PER_SECOND: Final = 6.0


def plant_feet(
    points: Floats,
    headings: Floats,
    figure: Figure,
    unseen: Bools,
    lock: bool,
    seconds: Floats,
    memory: Memory,
) -> Footing:
    """`unseen` is (people, 2): ankles that are made up."""
    step = seconds[:, None]
    both_unseen = unseen.all(axis=1, keepdims=True)
    usual_rise = _follow_floor(points, figure, both_unseen, step, memory)
    hips = memory.keep("hips", level(points[:, LEFT_HIP] + points[:, RIGHT_HIP])[:, None] / 2)
    rise = ankle_rise_m(points, np.abs(hips - memory.recall("hips", hips)) / step, figure)
    rise *= _share_seen(both_unseen, step, memory)
    ankles = level(points[:, ANKLES])
    was_free = memory.recall("foot free", np.ones(rise.shape))
    held_headings = memory.recall("foot headings", headings)
    lever = ankle_to_ball(rise, held_headings, figure)
    moved = ankles - memory.recall("ankles", ankles) + lever
    moved -= ankle_to_ball(memory.recall("rise", rise), held_headings, figure)
    memory.keep("ankles", ankles)
    memory.keep("rise", rise)
    balls = memory.recall("balls", ankles + lever)
    strayed = ankles + lever - balls

    knees = points[:, KNEES].copy()
    knee_speed = np.linalg.norm(knees - memory.recall("knees", knees), axis=-1) / step
    memory.keep("knees", knees)
    knee_moves = _STILL_KNEE_SHARE + np.minimum(knee_speed / _KNEE_M_PER_S, 1.0)
    leaving = np.maximum((moved * strayed.conj()).real, 0) / step * knee_moves
    support = 1 - _SUPPORT_GRIP * clamp((rise[:, ::-1] - rise) / _SUPPORT_M, -1.0, 1.0)
    tiptoe = np.minimum(np.minimum(rise, rise[:, ::-1]), _TIPTOE_M)
    evidence = support * (
        was_free * (np.abs(moved) / step / _LANDING_M_PER_S + (rise / _HOVERING_M) ** 2)
        + (1 - was_free) * leaving / _LEAVING_M2_PER_S
        + (np.abs(strayed) / _STRAYED_M) ** 4
        + ((rise - tiptoe) / _LIFTED_M) ** 4
    )
    free = memory.keep("foot free", ease(evidence, *_FREE_SUM))
    flat = memory.recall("foot flat", 1 - free)
    flat = memory.keep("foot flat", flat + (flat - 1 + free) * np.expm1(-_SETTLE_PER_SECOND * step))
    planted, give = 1 - free, free * (1 - flat)
    if not lock:
        memory.keep("balls", ankles + lever + planted * (balls - ankles - lever))
        ankles_now = ankles_over(
            ankles + ankle_to_ball(rise, headings, figure), rise, headings, figure
        )
        return Footing(ankles_now, memory.keep("foot headings", headings), planted, flat, give)

    catch_up = -np.expm1(-_CATCH_UP_PER_SECOND * step)
    balls = balls + free * (moved + catch_up * (strayed - moved))
    # The filter overshoots a landing, so a foot finds its place while it settles.
    balls -= planted * (1 - flat) * np.expm1(-_FIND_PLACE_PER_SECOND * step) * strayed
    turn = wrapped(headings - held_headings)
    headings = (
        held_headings
        + beyond(turn, PIVOT_SLACK)
        + free * catch_up * clamp(turn, -PIVOT_SLACK, PIVOT_SLACK)
    )
    # In the air a foot turns about its ankle; on the floor, about its ball.
    balls += free * (ankle_to_ball(rise, headings, figure) - lever)
    memory.keep("balls", balls)
    memory.keep("foot headings", headings)
    return Footing(
        ankles_over(balls, rise * (1 - flat * heel_is_down(rise - usual_rise)), headings, figure),
        headings,
        planted,
        flat,
        give,
    )


def _share_seen(both_unseen: Bools, step: Floats, memory: Memory) -> Floats:
    """(people, 1), easing to 0 while both feet are made up: those stand, whatever the hips do."""
    seen = 1.0 - both_unseen
    share = memory.recall("feet seen", seen)
    return memory.keep("feet seen", share + (share - seen) * np.expm1(-_SET_DOWN_PER_SECOND * step))


def _follow_floor(
    points: Floats, figure: Figure, unseen: Bools, step: Floats, memory: Memory
) -> Floats:
    """Move the whole body by what the lower foot says is wrong with the floor's height.

    Returns (people, 1) the lasting rise that this leaves in the ankles.
    """
    lowest = points[:, ANKLES, 2].min(axis=1, keepdims=True) - figure.ankle_height_m
    plausible = lowest < MOST_FLOOR_ERROR_M
    # Made-up feet have no noise to allow for, so they are set right down, and soon.
    lowest += unseen * clamp(lowest, 0.0, FLOOR_SLACK_M)
    floor = memory.recall("floor", lowest * plausible)
    rate = np.where(lowest < floor, _FLOOR_FALLS_PER_SECOND, _FLOOR_RISES_PER_SECOND * plausible)
    rate += _SET_DOWN_PER_SECOND * (unseen & plausible)
    floor = memory.keep("floor", floor + (floor - lowest) * np.expm1(-rate * step))
    drop = beyond(floor, FLOOR_SLACK_M * ease(np.abs(floor), *_PLAIN_FLOOR_ERROR_M))
    points[..., 2] -= drop
    return np.maximum(floor - drop, 0)
