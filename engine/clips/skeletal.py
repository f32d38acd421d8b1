"""Any skeleton's animation as motion of the unified skeleton, unfiltered."""

from typing import Final

import numpy as np

from ..arrays import Floats, Ints
from ..body.motion import Motion
from ..body.poses import Poses
from ..body.skeleton import (
    INDEX,
    JOINT_COUNT,
    MEAN_OFFSETS,
    PARENTS,
    joints,
    leg_length_m,
    rest_positions,
)
from ..maths import quaternions
from ..maths.vectors import TINY, length
from ..retarget.reference import Reference, infer_reference, mapped_parents
from ..retarget.rig import BoneMap, Rig
from .floor import stand_on_floor
from .units import metres_per_unit

_HIPS: Final = INDEX["Hips"]
_THIGHS: Final = joints("UpLeg")


def motion_from_bones(
    rig: Rig, bone_map: BoneMap, times: Floats, heads: Floats, turns: Floats
) -> Motion:
    """`heads` (frames, bones, 3) and `turns` (frames, bones, 4), away from the rest pose, are in
    the rig's world space, which may have any unit and any way up."""
    reference = infer_reference(rig, bone_map)
    figure_from_world = quaternions.inverse(reference.world_from_figure)
    bones = reference.bones
    # The T-pose is the rest pose turned, so a pose away from the T-pose undoes that turn first.
    undo = quaternions.multiply(
        quaternions.inverse(reference.turns[bones]), reference.world_from_figure
    )
    rotations = quaternions.multiply(figure_from_world, quaternions.multiply(turns[:, bones], undo))
    _fill_missing(rotations, bones)
    offsets = _offsets(reference)
    scale = metres_per_unit(float(leg_length_m(offsets)))
    # The legs place the body: in many skeletons they hang from a bone that turns below the hips.
    anchors = _THIGHS if (bones[_THIGHS] >= 0).all() else np.array([_HIPS])
    rest = rest_positions(offsets)
    root = quaternions.rotate(figure_from_world, heads[:, bones[anchors]].mean(axis=1))
    root -= quaternions.rotate(rotations[:, _HIPS], rest[anchors].mean(axis=0) - rest[_HIPS])
    poses = Poses.of(root * scale, quaternions.continuous(rotations), offsets * scale)
    return Motion(times, stand_on_floor(times, poses), float(times[-1]))


def _fill_missing(rotations: Floats, bones: Ints) -> None:
    for joint in np.flatnonzero(bones < 0):
        parent = PARENTS[joint]
        rotations[:, joint] = rotations[:, parent] if parent >= 0 else quaternions.IDENTITY


def _offsets(reference: Reference) -> Floats:
    """(joints, 3) in the rig's unit. A joint that it lacks is placed as on the mean body."""
    bones, above = reference.bones, mapped_parents(reference.bones)
    places = quaternions.rotate(
        quaternions.inverse(reference.world_from_figure), reference.heads[bones]
    )
    mean = rest_positions(MEAN_OFFSETS)
    linked = np.flatnonzero((bones >= 0) & (above >= 0))
    size = length(places[linked] - places[above[linked]]).sum() / max(
        length(mean[linked] - mean[above[linked]]).sum(), TINY
    )
    for joint in range(1, JOINT_COUNT):
        if bones[joint] < 0:
            places[joint] = places[PARENTS[joint]] + size * MEAN_OFFSETS[joint]
    offsets = places - places[PARENTS]
    ankle = joints("Foot")
    offsets[_HIPS] = (0, 0, places[_HIPS, 2] - places[ankle, 2].mean() + size * mean[ankle[0], 2])
    return offsets
