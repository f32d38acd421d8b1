"""Where a clip's floor is, and when its feet are on it."""

from dataclasses import replace
from typing import Final

import numpy as np

from ..arrays import Floats
from ..body.poses import Poses
from ..body.skeleton import joints, leg_length_m, rest_positions
from ..maths.vectors import length

_FOOT_POINTS: Final = joints("Foot", "ToeBase").reshape(2, 2).T  # side; heel, toe
# In leg lengths, and leg lengths a second: full contact up to the first, none past the second.
_CONTACT_HEIGHTS: Final = (0.04, 0.08)
_CONTACT_SPEEDS: Final = (0.25, 0.5)
_LOW_PERCENTILE: Final = 10
_SPEED_SECONDS: Final = 1 / 30


def stand_on_floor(times: Floats, poses: Poses) -> Poses:
    """The (frames,) poses, raised or lowered as a whole onto z = 0, with their contacts."""
    offsets = poses.offsets[0]
    leg_m = float(leg_length_m(offsets))
    points = poses.positions()[:, _FOOT_POINTS]
    heights = points[..., 2] - rest_positions(offsets)[_FOOT_POINTS, 2]
    stillness = np.interp(_speeds(times, points) / leg_m, _CONTACT_SPEEDS, (1, 0))
    heels = heights[..., 0]
    floor_m = float(np.percentile(heels.min(axis=1), _LOW_PERCENTILE))
    is_planted = (stillness[..., 0] == 1) & (heels < floor_m + _CONTACT_HEIGHTS[0] * leg_m)
    if is_planted.any():
        floor_m = float(np.median(heels[is_planted]))
    nearness = np.interp((heights - floor_m) / leg_m, _CONTACT_HEIGHTS, (1, 0))
    return replace(poses, root=poses.root - (0, 0, floor_m), contacts=nearness * stillness)


def _speeds(times: Floats, points: Floats) -> Floats:
    """Over the same short time at any frame rate, so that a fast clip's noise is no movement."""
    frames = np.arange(len(times))
    before = np.minimum(np.searchsorted(times, times - _SPEED_SECONDS), np.maximum(frames - 1, 0))
    after = np.minimum(np.searchsorted(times, times + _SPEED_SECONDS * 0.99), len(times) - 1)
    seconds = np.maximum(times[after] - times[before], _SPEED_SECONDS / 100)
    return length(points[after] - points[before]) / seconds[:, None, None]
