"""The lengths that describe a person, as the sensor sees them."""

from typing import Final

import numpy as np

from ...arrays import Bools, Floats, read_only
from ...maths.vectors import TINY, dot, length
from ..model.curves import ease
from .landmarks import (
    ANKLES,
    BONES,
    CHEST,
    HEAD,
    HIPS,
    KNEES,
    LANDMARK_COUNT,
    PARENT,
    SHOULDERS,
    or_zero,
)

# As a Kinect v2 reports a person 1.75 m tall.
_MEAN_M: Final = {
    "trunk": 0.535,
    "neck": 0.22,
    "half_shoulders": 0.175,
    "hip_width": 0.155,
    "upper_arm": 0.275,
    "thigh": 0.4,
    "forearm": 0.245,
    "shin": 0.39,
    "shoulder_drop": 0.04,
    "ankle_height": 0.09,
}
MEASURES: Final = tuple(_MEAN_M)
MEAN_MEASURES_M: Final = read_only(np.array(list(_MEAN_M.values())))
TRUNK_M, NECK_M, HALF_SHOULDERS_M, HIP_WIDTH_M, UPPER_ARM_M, THIGH_M, FOREARM_M, SHIN_M = range(8)
SHOULDER_DROP_M: Final = 8
ANKLE_HEIGHT_M: Final = 9
# From a small child to a giant; what lies outside is no sighting of a person.
LEAST_M: Final = read_only(np.append(0.35 * MEAN_MEASURES_M[:8], [-0.03, 0.0]))
MOST_M: Final = read_only(np.append(1.7 * MEAN_MEASURES_M[:8], [0.12, 0.2]))

# Each measure is taken twice in a frame: left and right, or the same value again.
_TWICE: Final = np.array([CHEST, CHEST, HEAD, HEAD, *range(2, LANDMARK_COUNT)])
_INFERRED_WEIGHT: Final = 0.02
# The sensor shortens a folded leg and a crouching trunk, so upright frames count for more.
_CROUCH_MATTERS: Final = np.isin(
    np.arange(len(MEASURES)), (TRUNK_M, THIGH_M, SHIN_M, SHOULDER_DROP_M, ANKLE_HEIGHT_M)
)[:, None]
_UPRIGHT_SHARE: Final = (0.85, 0.97)
_CROUCHED_WEIGHT: Final = 0.15
_RAISED_FOOT_M: Final = (0.05, 0.02)


def measure_frames(points: Floats, tracked: Bools) -> tuple[Floats, Floats]:
    """(n, landmarks, 3), NaN where absent, to (n, measures, 2) values and their weights."""
    absent = np.isnan(points[..., 0])
    points = or_zero(points)
    bones = BONES @ points
    lengths = length(bones)
    sure = np.where(tracked, 1.0, _INFERRED_WEIGHT) * ~absent
    sure = np.minimum(sure, sure[:, PARENT])
    sure[:, CHEST] = np.minimum(sure[:, CHEST], sure[:, HIPS].min(axis=1))

    values, weights = np.empty((2, len(points), len(MEASURES), 2))
    values[:, :SHOULDER_DROP_M] = lengths[:, _TWICE].reshape(len(points), -1, 2)
    weights[:, :SHOULDER_DROP_M] = sure[:, _TWICE].reshape(len(points), -1, 2)
    up = bones[:, CHEST] / (lengths[:, CHEST, None] + TINY)
    values[:, SHOULDER_DROP_M] = -dot(bones[:, SHOULDERS], up[:, None])
    weights[:, SHOULDER_DROP_M] = sure[:, SHOULDERS] * sure[:, CHEST, None]
    heights = values[:, ANKLE_HEIGHT_M] = points[:, ANKLES, 2]
    weights[:, ANKLE_HEIGHT_M] = sure[:, ANKLES] * ease(heights - heights[:, ::-1], *_RAISED_FOOT_M)

    legs = lengths[:, KNEES] + lengths[:, ANKLES] + TINY
    upright = ease((points[:, HIPS, 2] - heights) / legs, *_UPRIGHT_SHARE)
    weights *= np.where(_CROUCH_MATTERS, np.maximum(upright, _CROUCHED_WEIGHT)[:, None], 1.0)
    weights *= (values > LEAST_M[:, None]) & (values < MOST_M[:, None])
    return values, weights


def with_unseen_guessed(measures_m: Floats, seen: Floats) -> Floats:
    """(n, measures): what was not `seen` (0 to 1) is put in proportion to what was."""
    counts = seen[:, :SHOULDER_DROP_M] + TINY
    size = ((counts * measures_m[:, :SHOULDER_DROP_M]).sum(axis=1, keepdims=True)) / (
        counts @ MEAN_MEASURES_M[:SHOULDER_DROP_M, None]
    )
    guess = np.clip(size * MEAN_MEASURES_M, LEAST_M, MOST_M)
    return guess + seen * (measures_m - guess)
