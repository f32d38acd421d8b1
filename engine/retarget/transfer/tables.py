"""The tables by which a rig follows the skeleton, and several rigs' tables side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

from ...arrays import Floats
from .legs.build import Legs

_Table = TypeVar("_Table")


@dataclass(frozen=True, eq=False)
class Tables:
    """All in figure space. `stacked` adds a leading axis of characters to each.

    *Rows* are the rotations that are worked out, *channels* the bones and objects that get keys,
    *movers* those channels whose location changes, and *levers* the rows that move them.
    """

    legs: Legs
    offsets: Floats  # (joints, 4) posture, within each joint's parent
    tilt_kept: Floats  # (joints, 4) factors that lessen the tilt from upright
    squash: Floats  # (3, 3) undoes an uneven object scale, keeping heights
    segment_axes: Floats  # (twists, 3) in the T-pose
    hinges: Floats  # (limbs, 3) the axis that an elbow or knee is locked to, or zero

    blends: Floats  # (rows, sources)
    twist_shares: Floats  # (rows, twists)
    turns: Floats  # (rows, 4) from the neutral pose to the T-pose
    twisted_turns: Floats  # (rows, 4) the twist axis times `turns`

    own_rows: Floats  # (channels, rows)
    parent_rows: Floats  # (channels, rows) the blend that turns each channel's own axes
    to_channel: Floats  # (channels, 4, 4) from a turn within the parent to the rotation channel

    lever_rows: Floats  # (levers, rows)
    levers: Floats  # (levers, 3, 3, movers, 3) from the levers' matrices to each move
    moves_by_travel: Floats  # (3, movers, 3)
    mover_rows: Floats  # (movers, rows) the blend that turns each mover's location axes
    to_location: Floats  # (movers, 3, channels, 3)
    locations: Floats  # (channels, 3) what the moves are added to
    # For an IK chain whose parent points at its target, a further "mover" is the way to there.
    aims: Floats  # (channels, movers)
    neutral_aims: Floats  # (channels, 3)


def stacked(tables: Sequence[_Table]) -> _Table:
    """One table for several characters. Smaller rigs are padded with rows that do nothing."""
    first: Any = tables[0]
    if is_dataclass(first):
        members = ([getattr(table, each.name) for table in tables] for each in fields(first))
        return type(tables[0])(*map(stacked, members))
    arrays = [np.asarray(table) for table in tables]
    shape = [max(sizes) for sizes in zip(*(array.shape for array in arrays), strict=True)]
    stack: Any = np.zeros((len(arrays), *shape))
    for place, array in enumerate(arrays):
        stack[(place, *map(slice, array.shape))] = array
    return stack
