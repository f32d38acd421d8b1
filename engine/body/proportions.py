"""The few lengths by which the sensor's bodies can be told apart, whatever their pose."""

from typing import Final

import numpy as np

from ..arrays import Floats
from ..maths.vectors import length
from .frames import Bodies
from .kinect_joints import KINECT_PARENTS, JointState, kinect_joints

# The bones that make up each, and its spread over one person's real takes, as a share.
# Whole limbs, because the sensor slides elbows and knees along them.
_PARTS: Final = {
    "trunk": (("SpineMid", "SpineShoulder", "Neck", "Head"), 0.03),
    "shoulders": (("Shoulder",), 0.09),
    "arms": (("Elbow", "Wrist"), 0.065),
    "legs": (("Knee", "Ankle"), 0.055),
}
PROPORTIONS: Final = tuple(_PARTS)

_SPREADS: Final = np.array([spread for _, spread in _PARTS.values()])
_BONES: Final = [kinect_joints(*bones) for bones, _ in _PARTS.values()]
_PARENT_OR_SELF: Final = np.maximum(KINECT_PARENTS, 0)
_SHORTEST_M: Final = 0.01


def median_of_known(values: Floats) -> Floats:
    """Along the first axis, skipping NaN; NaN where nothing is known. Quiet, unlike nanmedian."""
    if not len(values):
        return np.full(values.shape[1:], np.nan)
    ordered, known = np.sort(values, axis=0), np.isfinite(values).sum(axis=0)[None]
    middle = np.concatenate([np.maximum(known - 1, 0) // 2, known // 2])
    return np.take_along_axis(ordered, middle, axis=0).mean(axis=0)


def tracked_bone_lengths_m(bodies: Bodies) -> Floats:
    """(rows, 25): the bone that ends at each joint; NaN unless both ends are tracked."""
    tracked = bodies["states"] == JointState.TRACKED.value
    positions = np.where(tracked[..., None], bodies["positions"], np.nan).astype(np.float64)
    return length(positions - positions[:, _PARENT_OR_SELF])


def proportions_of(bone_lengths_m: Floats) -> Floats:
    """(rows, 25) to (4,) metres, by PROPORTIONS; NaN for a part that was never seen."""
    typical = median_of_known(bone_lengths_m)
    sums = np.array([typical[bones].sum() for bones in _BONES])
    return np.where(sums > _SHORTEST_M, sums, np.nan)


def misfit(a: Floats, b: Floats) -> float:
    """About 4 between two takes of one person. Parts that either lacks count as usual."""
    return float(np.nan_to_num((np.log(a / b) / _SPREADS) ** 2, nan=1.0).sum())
