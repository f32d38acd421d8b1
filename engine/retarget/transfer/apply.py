"""Poses in, channel values out: the part that runs on every frame."""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from ...arrays import Floats
from ...body.poses import Poses
from ...body.skeleton import JOINT_COUNT, LINEAGE, PARENTS
from ...maths import quaternions
from ...maths.vectors import dot, unit_or_zero
from . import posture
from .blend import Blend
from .legs.reach import stand
from .planning.figure import ALONG_THE_FLOOR, HIPS
from .planning.roles import SEGMENT_COUNT, SOURCE_COUNT, TWISTED, UNTURNED
from .tables import Tables, stacked

_TWISTED_PARENTS: Final = PARENTS[TWISTED]
_SOURCES_ABOVE: Final = np.where(np.arange(JOINT_COUNT) == HIPS, UNTURNED, PARENTS)
_HALF_TURNS_ABOVE: Final = np.pi * LINEAGE.T


@dataclass(frozen=True, eq=False)
class ChannelValues:
    rotations: Floats  # (..., channels, 4)
    locations: Floats  # (..., channels, 3)
    travel: Floats  # (..., 3) how far the pelvis is from its rest, in figure space

    def __getitem__(self, index: Any) -> "ChannelValues":
        return ChannelValues(self.rotations[index], self.locations[index], self.travel[index])


def origins_of(poses: Poses) -> Floats:
    """(..., 3) the spot on the floor under each pose, which the character's own spot stands for."""
    return poses.root * ALONG_THE_FLOOR


class Transfer:
    """Some characters' tables, made ready once: a step that none of them needs is left out."""

    def __init__(self, *characters: Tables) -> None:
        self._tables = tables = stacked(characters)
        is_squashed = not np.allclose(tables.squash, np.eye(3), atol=1e-4)
        needs = {
            posture.lessen_tilt: (tables.tilt_kept != 1).any(),
            posture.add_offsets: not np.allclose(tables.offsets, quaternions.IDENTITY),
            posture.undo_squash: is_squashed,
        }
        self._postures = [step for step, is_needed in needs.items() if is_needed]
        self._squash = tables.squash if is_squashed else None
        self._has_hinges, self._has_aims = bool(tables.hinges.any()), bool(tables.aims.any())
        self._untwists = bool(tables.blends[..., JOINT_COUNT:UNTURNED].any())

        weights = tables.blends, tables.own_rows, tables.parent_rows, tables.lever_rows
        self._rows, self._own, self._parents, self._levers = map(Blend, weights)
        self._mover_frames = Blend(tables.mover_rows)
        self._turns_movers = not all(np.allclose(each.mover_rows[:, :-1], 0) for each in characters)
        self._mixes = self._rows.mixes or self._parents.mixes or self._mover_frames.mixes

        axes = np.insert(tables.segment_axes, 0, 0, axis=2)
        self._about_axes = _times_each(np.broadcast_to(quaternions.IDENTITY, axes.shape), axes)
        self._to_turned = _times_each(tables.turns, tables.twisted_turns)
        count, movers, _, channels, _ = tables.to_location.shape
        levers = tables.levers.reshape(count, 9 * tables.levers.shape[1], 3 * movers)
        self._to_moves = np.hstack([levers, tables.moves_by_travel.reshape(count, 3, 3 * movers)])
        self._to_locations = tables.to_location.reshape(count, 3 * movers, 3 * channels)

    def of(self, poses: Poses, origins: Floats) -> ChannelValues:
        """(frames,) poses of one character, or one pose for each character."""
        tables, count = self._tables, len(poses.root)
        sources = np.zeros((count, SOURCE_COUNT, 4))
        sources[:, UNTURNED, 0] = 1.0
        rotations = sources[:, :JOINT_COUNT]
        rotations[:] = poses.rotations
        for step in self._postures:
            step(tables, rotations)
        is_as_performed = not self._postures
        travel = stand(
            tables.legs, poses, origins, self._squash, sources, is_as_performed=is_as_performed
        )
        if self._has_hinges:
            posture.turn_hinges_into_the_bend(tables, rotations)
        if self._mixes:
            _make_signs_agree(sources)

        rows = self._rows_of(sources)
        within_parents = quaternions.multiply(
            quaternions.inverse(self._parents.of(rows)), self._own.of(rows)
        )
        moves = self._moves(rows, travel)
        if self._has_aims:
            # Channels that are not aimed have zeros on both sides, which gives no turn.
            aims = unit_or_zero(tables.aims @ moves.reshape(count, -1, 3))
            aiming = quaternions.shortest_arc(aims, tables.neutral_aims)
            within_parents = quaternions.multiply(aiming, within_parents)
        return ChannelValues(
            (within_parents[:, :, None] @ tables.to_channel)[:, :, 0],
            tables.locations + (moves @ self._to_locations).reshape(count, -1, 3),
            travel,
        )

    def _rows_of(self, sources: Floats) -> Floats:
        twisted = sources.take(TWISTED, 1)
        # q . p and q . (p axis) are the cosine and sine of half the twist of q within p.
        phases = _products(sources.take(_TWISTED_PARENTS, 1), self._about_axes) @ twisted[..., None]
        cosines, sines = phases[:, :, 0], phases[:, :, 1]
        halves = np.arctan2(sines * np.copysign(1.0, cosines), np.abs(cosines))
        if self._untwists:
            untwisted = _turned(twisted, -halves, self._about_axes)
            sources[:, JOINT_COUNT:UNTURNED] = untwisted[:, :SEGMENT_COUNT]
        return _turned(self._rows.of(sources), self._tables.twist_shares @ halves, self._to_turned)

    def _moves(self, rows: Floats, travel: Floats) -> Floats:
        """(poses, 1, movers * 3), each within its turned parent."""
        count = len(rows)
        levers = quaternions.to_matrix(self._levers.of(rows)).reshape(count, -1)
        moves = np.concatenate((levers, travel), 1)[:, None] @ self._to_moves
        if not self._turns_movers:
            return moves
        frames = quaternions.to_matrix(self._mover_frames.of(rows))
        return (moves.reshape(count, -1, 1, 3) @ frames).reshape(count, 1, -1)


def _times_each(first: Floats, second: Floats) -> Floats:
    """(..., 4, 8): the matrix that takes any quaternion q to q first and q second."""
    products = [quaternions.multiply(np.eye(4), each[..., None, :]) for each in (first, second)]
    return np.concatenate(products, axis=-1)


def _products(rotations: Floats, times_each: Floats) -> Floats:
    return (rotations[:, :, None] @ times_each).reshape(len(rotations), -1, 2, 4)


def _turned(rotations: Floats, halves: Floats, times_each: Floats) -> Floats:
    """q (first cos + second sin), for (poses, n, 4) q and (poses, n, 1) half angles."""
    weights = np.concatenate((np.cos(halves), np.sin(halves)), 2)
    return (weights[:, :, None] @ _products(rotations, times_each))[:, :, 0]


def _make_signs_agree(sources: Floats) -> None:
    """Give each joint the sign that is nearer to its parent's."""
    rotations = sources[:, :JOINT_COUNT]
    is_opposed = dot(rotations, sources.take(_SOURCES_ABOVE, 1)) < 0
    rotations *= np.cos(is_opposed.dot(_HALF_TURNS_ABOVE))[..., None]
