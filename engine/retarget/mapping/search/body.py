"""Choosing the legs and arms that make the likeliest body together."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from ....arrays import Floats, Ints
from ....maths.vectors import TINY, Z_AXIS, angle_between, cross, dot, length, unit_or_zero
from .anatomy import Anatomy, excess
from .limbs import ARM, LEG, LimbPair, find_pairs, find_runs

_UPRIGHT_WORTH: Final = 1.5
_HEAD_WORTH: Final = 2.5
_OFF_CENTRE: Final = 0.4  # of the half span of the shoulders
_MAX_WING_COST: Final = 2.5
_RIVAL_MARGIN: Final = 0.7


@dataclass(frozen=True, eq=False)
class Body:
    anatomy: Anatomy
    legs: LimbPair
    arms: LimbPair
    score: float
    contested: frozenset[int]  # bones of these limbs that a body nearly as likely does without

    @property
    def pelvis(self) -> Floats:
        return self.legs.places[:, 0].mean(axis=0)

    @property
    def shoulders(self) -> Floats:
        return self.arms.places[:, 0].mean(axis=0)


def find_body_or_none(anatomy: Anatomy) -> Body | None:
    runs = find_runs(anatomy)
    legs, arms = find_pairs(anatomy, runs, LEG), find_pairs(anatomy, runs, ARM)
    if not legs or not arms:
        return None
    scores = np.array([_scores(anatomy, pair, arms) for pair in legs])
    leg, arm = np.unravel_index(scores.argmax(), scores.shape)
    if not np.isfinite(scores[leg, arm]):
        return None
    chosen = np.array([legs[leg].bones, arms[arm].bones])
    contested: set[int] = set()
    for other_leg, other_arm in np.argwhere(scores > scores[leg, arm] - _RIVAL_MARGIN):
        rival = np.array([legs[other_leg].bones, arms[other_arm].bones])
        contested.update(chosen[(chosen != rival) & (chosen != rival[:, ::-1])].tolist())
    return Body(anatomy, legs[leg], arms[arm], float(scores[leg, arm]), frozenset(contested))


def _scores(anatomy: Anatomy, legs: LimbPair, arms: list[LimbPair]) -> Floats:
    """(arms,) how likely these legs are to make a body with each pair of arms.

    Each `excess` gives the range that bodies keep to, and the step outside it that costs 1.
    """
    places = np.array([pair.places for pair in arms])
    uppers = np.array([pair.bones[:, 0] for pair in arms])
    forks = np.array([pair.fork for pair in arms])
    pelvis, feet = legs.places[:, 0].mean(axis=0), legs.places[:, 2].mean(axis=0)
    shoulders = places[:, :, 0].mean(axis=1)
    up, trunk = unit_or_zero(pelvis - feet), shoulders - pelvis
    trunk_length = np.maximum(length(trunk), TINY)
    across = unit_or_zero(legs.places[0, 0] - legs.places[1, 0])
    arm_across = places[:, 0, 0] - places[:, 1, 0]
    arm_lengths = np.array([pair.length for pair in arms])
    scores = (
        legs.score
        + np.array([pair.score for pair in arms])
        + _UPRIGHT_WORTH * dot(up, Z_AXIS)
        + _HEAD_WORTH * _has_head(anatomy, forks, uppers, shoulders, trunk, arm_across)
        - excess(_depth_below(anatomy, legs, up) / legs.length, 0, 0.02, 0.12).clip(max=4)
        - excess(angle_between(trunk, up), 0, np.radians(5), np.radians(35)).clip(max=4)
        - excess(np.abs(dot(unit_or_zero(arm_across), across)), 0.97, 1, 0.2)
        - excess(np.abs(dot(trunk, across)) / trunk_length, 0, 0.05, 0.15)
        - excess(np.log(trunk_length / legs.length), np.log(0.4), np.log(1.4), 0.5)
        - excess(np.log(arm_lengths / legs.length), np.log(0.5), np.log(1.2), 0.5)
        - excess(length(anatomy.heads[forks] - shoulders) / trunk_length, 0, 0.55, 0.3).clip(max=4)
        - excess(length(anatomy.heads[legs.fork] - pelvis) / legs.length, 0, 0.3, 0.3).clip(max=2)
        # A fork well above the shoulders is a head, and what hangs from it is hair.
        - excess(dot(anatomy.heads[forks] - shoulders, trunk) / trunk_length**2, -1, 0.2, 0.15)
    )
    scores -= _wing_costs(places, anatomy.heads[forks], trunk, across)
    thighs = legs.bones[:, 0]
    overlap = anatomy.holds[thighs][:, uppers].any(axis=(0, 2))
    overlap |= anatomy.holds[:, thighs][uppers].any(axis=(1, 2))
    joined = (anatomy.holds[:, forks] & anatomy.holds[:, [legs.fork]]).any(axis=0)
    return np.where(joined & ~overlap, scores, -np.inf)


def _wing_costs(places: Floats, forks: Floats, trunk: Floats, across: Floats) -> Floats:
    """(arms,) Wings start behind the trunk and sweep up and back; arms start at its sides."""
    depthwise = unit_or_zero(cross(across, trunk))
    ways = unit_or_zero(places[:, :, 1] - places[:, :, 0]).mean(axis=1)
    depths = dot(places[:, :, 0].mean(axis=1) - forks, depthwise) / np.maximum(length(trunk), TINY)
    costs = (
        excess(np.abs(depths), 0, 0.12, 0.12)
        + excess(np.abs(dot(ways, depthwise)), 0, 0.2, 0.2)
        + excess(dot(ways, unit_or_zero(trunk)), -1, 0.1, 0.2)
    )
    # A stooped figure's arms hang in front of its back, so this may never outweigh much else.
    return costs.clip(max=_MAX_WING_COST)


def _depth_below(anatomy: Anatomy, legs: LimbPair, up: Floats) -> float:
    """How far other bones go on below these legs. Legs reach the floor; skirts and arms do not."""
    is_own = anatomy.holds[legs.bones[:, 1]].any(axis=0)
    is_other = anatomy.is_skinned & ~is_own & (anatomy.parents >= 0)
    own = min((anatomy.heads[is_own] @ up).min(), (legs.places[:, 2] @ up).min())
    return float(own - (anatomy.heads[is_other] @ up).min(initial=own))


def _has_head(
    anatomy: Anatomy, forks: Ints, uppers: Ints, shoulders: Floats, trunk: Floats, across: Floats
) -> Floats:
    """(arms,) 1 where the trunk goes on above the shoulders."""
    offsets = anatomy.heads - shoulders[:, None]
    is_central = (
        np.abs(dot(offsets, across[:, None])) < _OFF_CENTRE * dot(across, across)[:, None] / 2
    )
    is_beyond = anatomy.holds[forks] & ~anatomy.holds[uppers].any(axis=1)
    is_beyond[np.arange(len(forks)), forks] = False
    is_above = dot(offsets, trunk[:, None]) > 0
    return (is_central & is_beyond & is_above & anatomy.carries_skin).any(axis=1).astype(float)
