"""Poses in, channel values out: the part that runs on every frame."""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from ...arrays import Floats
from ...body.poses import Poses, local_from_world, world_from_local
from ...body.skeleton import JOINT_COUNT, LINEAGE, PARENTS
from ...maths import quaternions
from ...maths.vectors import cross, dot, unit_or_zero
from .legs import stand
from .planning.figure import FEET, HIPS
from .planning.roles import LIMB_COUNT, SEGMENTS, SOURCE_COUNT, TWISTED, UNTURNED
from .tables import Tables

_UPPER, _LOWER = SEGMENTS[:LIMB_COUNT], SEGMENTS[LIMB_COUNT:]
_TWISTED_PARENTS: Final = PARENTS[TWISTED]
_SEGMENT_COUNT: Final = len(SEGMENTS)
_ALONG_THE_FLOOR: Final = np.array([1.0, 1.0, 0.0])
_STRAIGHT_LIMB: Final = 0.04  # the sine of a bend too slight to say which way it goes


@dataclass(frozen=True, eq=False)
class ChannelValues:
    rotations: Floats  # (..., channels, 4)
    locations: Floats  # (..., channels, 3)
    travel: Floats  # (..., 3) how far the pelvis is from its rest, in figure space

    def __getitem__(self, index: Any) -> "ChannelValues":
        return ChannelValues(self.rotations[index], self.locations[index], self.travel[index])


def origins_of(poses: Poses) -> Floats:
    """(..., 3) the spot on the floor under each pose, which the character's own spot stands for."""
    return poses.root * _ALONG_THE_FLOOR


def transfer(tables: Tables, poses: Poses, origins: Floats) -> ChannelValues:
    """Frames of one character, or one frame of each of some stacked characters."""
    rotations = _with_posture(tables, poses.rotations)
    travel = stand(tables.legs, poses, origins, tables.squash, rotations) * tables.travel[..., None]
    if tables.has_hinges:
        _turn_hinges_into_the_bend(tables, rotations)
    sources, twists = _sources_and_twists(tables, rotations)

    halves = tables.half_twists @ twists[..., None]
    turns = np.cos(halves) * tables.turns + np.sin(halves) * tables.twisted_turns
    rows = quaternions.multiply(unit_or_zero(tables.blends @ sources), turns)
    within_parents = quaternions.multiply(
        quaternions.inverse(tables.parent_rows @ rows), tables.own_rows @ rows
    )
    moves = _moves(tables, rows, travel)
    if tables.has_aims:
        # Channels that are not aimed have zeros on both sides, which gives no turn.
        aiming = quaternions.shortest_arc(unit_or_zero(tables.aims @ moves), tables.neutral_aims)
        within_parents = quaternions.multiply(aiming, within_parents)
    return ChannelValues(
        unit_or_zero(np.einsum("...i,...ij->...j", within_parents, tables.to_channel)),
        tables.locations + np.einsum("...cimj,...mj->...ci", tables.to_location, moves),
        travel,
    )


def _with_posture(tables: Tables, performed: Floats) -> Floats:
    if tables.lessens_tilt:
        performed = quaternions.normalised(performed * tables.tilt_kept)
    rotations = performed.copy()
    if tables.has_offsets:
        local = quaternions.multiply(tables.offsets, local_from_world(performed))
        local[..., HIPS, :] = quaternions.multiply(
            performed[..., HIPS, :], tables.offsets[..., HIPS, :]
        )
        rotations = world_from_local(local)
        rotations[..., FEET, :] = performed[..., FEET, :]
    if tables.has_squash:
        segments = rotations[..., SEGMENTS, :]
        seen = quaternions.rotate(segments, tables.segment_axes[..., :_SEGMENT_COUNT, :])
        arcs = quaternions.shortest_arc(seen, unit_or_zero(seen @ tables.squash.swapaxes(-1, -2)))
        rotations[..., SEGMENTS, :] = quaternions.multiply(arcs, segments)
    return rotations


def _turn_hinges_into_the_bend(tables: Tables, rotations: Floats) -> None:
    """Roll upper arms and thighs until a joint with one free axis can bend as the performer's."""
    upper, axes = rotations[..., _UPPER, :], tables.segment_axes[..., :LIMB_COUNT, :]
    bend = quaternions.multiply(quaternions.inverse(upper), rotations[..., _LOWER, :])
    lower = quaternions.rotate(bend, tables.segment_axes[..., LIMB_COUNT:_SEGMENT_COUNT, :])
    in_plane, off_plane = dot(lower, cross(tables.hinges, axes)), dot(lower, tables.hinges)
    bent = (in_plane**2 + off_plane**2) ** 2
    roll = np.arctan2(off_plane * np.copysign(1.0, in_plane), np.abs(in_plane))
    roll *= bent / (bent + _STRAIGHT_LIMB**4)
    rotations[..., _UPPER, :] = quaternions.multiply(upper, quaternions.from_axis_angle(axes, roll))


def _sources_and_twists(tables: Tables, rotations: Floats) -> tuple[Floats, Floats]:
    sources = np.empty((*rotations.shape[:-2], SOURCE_COUNT, 4))
    sources[..., UNTURNED, :] = quaternions.IDENTITY
    # Blending is a weighted sum, so each joint needs the sign that is nearer to its parent's.
    closeness = dot(rotations, rotations[..., PARENTS, :])
    closeness[..., HIPS] = rotations[..., HIPS, 0]
    flips = (closeness < 0).dot(LINEAGE.T) % 2
    np.multiply(rotations, (1 - 2 * flips)[..., None], out=sources[..., :JOINT_COUNT, :])

    twisted = sources[..., TWISTED, :]
    within = quaternions.multiply(quaternions.inverse(sources[..., _TWISTED_PARENTS, :]), twisted)
    twists = quaternions.twist_angle(within, tables.segment_axes)
    untwists = quaternions.from_axis_angle(tables.segment_axes, -twists)
    sources[..., JOINT_COUNT:UNTURNED, :] = quaternions.multiply(twisted, untwists)[
        ..., :_SEGMENT_COUNT, :
    ]
    return sources, twists


def _moves(tables: Tables, rows: Floats, travel: Floats) -> Floats:
    """(..., movers, 3), each within its turned parent."""
    levers = quaternions.to_matrix(tables.lever_rows @ rows)
    moves = np.einsum("...milrc,...lrc->...mi", tables.levers, levers)
    moves += np.einsum("...mij,...j->...mi", tables.moves_by_travel, travel)
    frames = quaternions.to_matrix(unit_or_zero(tables.mover_rows @ rows))
    return np.einsum("...ji,...j->...i", frames, moves)
