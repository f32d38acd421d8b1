"""Fitting the performer's world rotations, (poses, joints, 4), to a character's build.

Each function changes `rotations` in place. A plain human rig needs none of them.
"""

from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.poses import local_from_world, world_from_local
from ...body.skeleton import joints
from ...maths import quaternions
from ...maths.vectors import X_AXIS, cross, dot, unit_or_zero
from .planning.figure import FEET, HIPS, SPINE
from .planning.roles import LIMB_COUNT, SEGMENT_COUNT, SEGMENTS
from .tables import Tables

_UPPER, _LOWER = SEGMENTS[:LIMB_COUNT], SEGMENTS[LIMB_COUNT:]
_AIMED: Final = np.array([*SEGMENTS, HIPS, *SPINE, *joints("Shoulder")])
_STRAIGHT_LIMB: Final = 0.04  # the sine of a bend too slight to say which way it goes


def lessen_tilt(tables: Tables, rotations: Floats) -> None:
    rotations[:] = quaternions.normalised(rotations * tables.tilt_kept)


def add_offsets(tables: Tables, rotations: Floats) -> None:
    local = quaternions.multiply(tables.offsets, local_from_world(rotations))
    local[:, HIPS] = quaternions.multiply(rotations[:, HIPS], tables.offsets[:, HIPS])
    feet = rotations.take(FEET, 1)
    rotations[:] = world_from_local(local)
    rotations[:, FEET] = feet


def undo_squash(tables: Tables, rotations: Floats) -> None:
    """Aim limbs and trunk so that they point and face as the performer's, once stretched."""
    parts = rotations.take(_AIMED, 1)
    limbs = quaternions.rotate(parts[:, :SEGMENT_COUNT], tables.segment_axes[:, :SEGMENT_COUNT])
    seen = np.concatenate((limbs, quaternions.rotate(parts[:, SEGMENT_COUNT:], X_AXIS)), 1)
    arcs = quaternions.shortest_arc(seen, unit_or_zero(seen @ tables.squash.swapaxes(1, 2)))
    rotations[:, _AIMED] = quaternions.multiply(arcs, parts)


def turn_hinges_into_the_bend(tables: Tables, rotations: Floats) -> None:
    """Roll upper arms and thighs until a joint with one free axis can bend as the performer's."""
    upper, axes = rotations.take(_UPPER, 1), tables.segment_axes[:, :LIMB_COUNT]
    bend = quaternions.multiply(quaternions.inverse(upper), rotations.take(_LOWER, 1))
    lower = quaternions.rotate(bend, tables.segment_axes[:, LIMB_COUNT:SEGMENT_COUNT])
    in_plane, off_plane = dot(lower, cross(tables.hinges, axes)), dot(lower, tables.hinges)
    bent = (in_plane**2 + off_plane**2) ** 2
    roll = np.arctan2(off_plane * np.copysign(1.0, in_plane), np.abs(in_plane))
    roll *= bent / (bent + _STRAIGHT_LIMB**4)
    rotations[:, _UPPER] = quaternions.multiply(upper, quaternions.from_axis_angle(axes, roll))
