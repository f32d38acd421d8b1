"""Rotations as the three dials that Poser and DAZ Studio show for a bone."""

from typing import Final

import numpy as np

from ...arrays import Floats
from ...maths import quaternions
from ...maths.euler import to_continuous_euler, to_euler, wrapped

# A pose whose dials can add up to less than this is written that way, whatever came before.
_PLAIN_SUM: Final = np.radians(150.0)


def in_axes(rotations: Floats, world_from_axes: Floats) -> Floats:
    """The same rotations, described in other axes."""
    change = np.eye(4)
    change[1:, 1:] = quaternions.to_matrix(world_from_axes)
    return rotations @ change


def to_dials(rotations: Floats, order: str, *, may_wind_up: bool = False) -> Floats:
    """(frames, 4) to (frames, 3) radians: continuous, but as a rule not left wound up.

    These programs bend the mesh dial by dial. An arm that has circled the gimbal's pole would
    keep a half or whole turn on two dials for the rest of the take, and look wrung.
    """
    plain = to_euler(rotations, order)
    is_plain = np.abs(plain) @ np.ones(3) < _PLAIN_SUM
    if is_plain.all():
        return plain
    flowing = to_continuous_euler(rotations, order)
    if may_wind_up:
        return flowing
    anchors = np.maximum.accumulate(np.where(is_plain, np.arange(len(plain)), 0))
    on_twin = np.abs(wrapped(flowing - plain)[anchors, 0]) > np.pi / 2
    flowing = np.where(on_twin[:, None], flowing * (1, -1, 1) + np.pi, flowing)
    return flowing - 2 * np.pi * np.round((flowing - plain)[anchors] / (2 * np.pi))
