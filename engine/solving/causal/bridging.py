"""Carrying a joint through the time in which it is absent, out of view or plainly lost."""

from typing import Final

import numpy as np

from ...arrays import Bools, Floats, any_of
from ...maths.vectors import TINY, length
from ..model.figure import Figure
from ..model.stance import (
    LEG_JOINTS,
    OUT_OF_VIEW_SHARE,
    VIEW_SECONDS,
    at_ease,
    reach_for_seen_ends,
    trunk_shift,
    turned_standing,
)
from ..sensing.glitches import (
    LONGEST_LOSS_SECONDS,
    LOSS_JUMP_M,
    loss_jumps_m,
    may_have_leapt,
    misfit_m,
)
from ..sensing.landmarks import (
    ANKLES,
    KNEES,
    LANDMARK_COUNT,
    LIMB_ENDS,
    LIMB_MIDDLES,
    TRUNK,
    or_zero,
)
from .elapsed import Elapsed, faded
from .memory import Memory

_BACK_IN_VIEW_SHARE: Final = 0.6
_LEG_PAIRS: Final = LEG_JOINTS.tolist()
_FOUND_M: Final = 0.14
# A small jump to a place where the bones fit is soon believed; it may have been a real punch.
_SHORTEST_LOSS_SECONDS: Final = 0.02
_SURE_LOSS_JUMP_M: Final = 0.45
_SURE_LOSS_MISFIT_M: Final = 0.044
# A leg that leaps has more often caught up than got lost.
_LEG_PATIENCE_SECONDS: Final = 0.01
_IS_LEG: Final = np.isin(np.arange(LANDMARK_COUNT), LEG_JOINTS)
_PATIENCE_SECONDS: Final = np.where(_IS_LEG, _LEG_PATIENCE_SECONDS, LONGEST_LOSS_SECONDS)
_HEALING_MISFIT_M: Final = 0.05
_COASTING_SECONDS: Final = 0.049
_HOLD_SECONDS: Final = 1.3
_RELAX_SECONDS: Final = 0.7
_RETURN_SECONDS: Final = 0.067
_FASTEST_RETURN_M_PER_S: Final = np.where(_IS_LEG, 5.0, 2.6)


def bridge(
    points: Floats,
    tracked: Bools,
    headings: list[float],
    figure: Figure,
    elapsed: Elapsed,
    memory: Memory,
) -> tuple[Floats, Bools]:
    """(people, landmarks, 3) with no NaN and no leap, and (people, landmarks) what is made up."""
    bridged = out_of_view = _out_of_view(tracked, elapsed, memory)
    before = memory.recall("sensed", points)
    steps = memory.keep("steps", memory.keep("sensed", points) - before)
    last = memory.recall("bridged", points)
    if may_have_leapt(steps) or memory.holds("loss seconds"):
        steps = memory.keep("steps", or_zero(steps))
        lost = _lost(points, before, steps, last, figure, np.array(elapsed.seconds), memory)
        bridged = np.isnan(points[..., 0]) | out_of_view | lost
    if any_of(bridged) or memory.holds("return offsets"):
        last = memory.recall("bridged", np.where(bridged[..., None], np.nan, points))
        heading, seconds = np.array(headings), np.array(elapsed.seconds)
        points = _carried(
            points, before, last, bridged, out_of_view, heading, figure, seconds, memory
        )
    memory.keep("bridged velocity", (points - last) / elapsed.against(points))
    return memory.keep("bridged", points), bridged


def _carried(
    points: Floats,
    before: Floats,
    last: Floats,
    bridged: Bools,
    out_of_view: Bools,
    heading: Floats,
    figure: Figure,
    seconds: Floats,
    memory: Memory,
) -> Floats:
    """`before` is what was sensed in the last frame, and `last` what was made of it."""
    still = np.zeros(points.shape)
    velocity = or_zero(memory.recall("bridged velocity", still))
    offsets = memory.recall("return offsets", still)
    absent_seconds = memory.recall("absent seconds", np.zeros(bridged.shape))
    seen = np.where(bridged[..., None], np.nan, points)
    # What is hidden goes along with the trunk, and coasts a little further its own way.
    carried = trunk_shift(seen, before)[0][:, None]
    step, relaxing = seconds[:, None, None], out_of_view | (absent_seconds > _HOLD_SECONDS)
    coasts = (bridged | (absent_seconds > 0)) & ~relaxing
    coasting = np.exp(-step / _COASTING_SECONDS) * coasts[..., None]
    held = last + carried + coasting * (velocity * step - carried)
    standing = turned_standing(figure, heading)
    standing += trunk_shift(np.where(bridged[..., None], held, points), standing)[0][:, None]
    eased = at_ease(seen, standing, heading, figure)
    held = np.where(np.isnan(held), eased, held)
    # With nobody seen at all, the last pose holds.
    relaxing &= ~bridged[:, TRUNK].all(axis=1, keepdims=True)
    held += (eased - held) * (relaxing * -np.expm1(-seconds[:, None] / _RELAX_SECONDS))[..., None]

    # A joint that is back starts where it was held, and is never carried away from there.
    to_held = or_zero(held - seen)
    anew = (absent_seconds > 0) | (length(to_held) < length(offsets))
    offsets = np.where(anew[..., None], to_held, offsets)
    distance = length(offsets)
    speed = np.minimum(distance / _RETURN_SECONDS + _FOUND_M, _FASTEST_RETURN_M_PER_S)
    offsets *= (np.maximum(distance - speed * seconds[:, None], 0) / (distance + TINY))[..., None]
    if any_of(bridged) or np.count_nonzero(offsets):
        memory.keep("return offsets", offsets)
        memory.keep("absent seconds", (absent_seconds + seconds[:, None]) * bridged)
    points = np.where(bridged[..., None], held, points + offsets)
    reach_for_seen_ends(points, bridged, heading, figure)
    return points


class _View:
    """Whether one person's knees, and their ankles, are out of view."""

    def __init__(self) -> None:
        self.are_out = [False, False]
        self._unseen_shares: list[float] = []

    def look(self, tracked: list[bool], seconds: float) -> None:
        unseen = [0.0 if tracked[left] or tracked[right] else 1.0 for left, right in _LEG_PAIRS]
        shares = self._unseen_shares = self._unseen_shares or unseen
        for pair, share in enumerate(shares):
            shares[pair] += (unseen[pair] - share) * faded(seconds / VIEW_SECONDS)
            limit = _BACK_IN_VIEW_SHARE if self.are_out[pair] else OUT_OF_VIEW_SHARE
            self.are_out[pair] = shares[pair] > limit


def _out_of_view(tracked: Bools, elapsed: Elapsed, memory: Memory) -> Bools:
    out, rows = np.zeros(tracked.shape, bool), tracked.tolist()
    for row, view in enumerate(memory.records(_View)):
        view.look(rows[row], elapsed.seconds[row])
        if any(view.are_out):
            out[row, KNEES], out[row, ANKLES] = view.are_out
    return out


def _lost(
    points: Floats,
    before: Floats,
    steps: Floats,
    last: Floats,
    figure: Figure,
    seconds: Floats,
    memory: Memory,
) -> Bools:
    """A limb that leaps is lost until it comes back, or has stayed there too long to be wrong."""
    jumps = loss_jumps_m(steps, memory.recall("steps", steps), seconds)
    wait = memory.recall("loss seconds", np.zeros(jumps.shape))
    leapt = jumps > 0
    if not (any_of(leapt) or memory.holds("loss seconds")):
        return leapt

    misfit = misfit_m(points, figure)
    healed = misfit < misfit_m(before, figure) - _HEALING_MISFIT_M
    sureness = np.maximum(
        (jumps - LOSS_JUMP_M) / (_SURE_LOSS_JUMP_M - LOSS_JUMP_M), misfit / _SURE_LOSS_MISFIT_M
    )
    patience = _SHORTEST_LOSS_SECONDS + _PATIENCE_SECONDS * np.minimum(sureness, 1.0) ** 2
    away = length(or_zero(points - last))
    nearer = away < length(or_zero(before - last))
    waiting = wait > 0
    wait = np.where(leapt & ~waiting & ~healed, patience, np.maximum(wait - seconds[:, None], 0))
    wait *= ~(waiting & ((away < _FOUND_M) | (leapt & (healed | nearer))))
    wait[:, LIMB_MIDDLES] *= wait[:, LIMB_ENDS] > 0
    if any_of(lost := wait > 0):
        memory.keep("loss seconds", wait)
    return lost
