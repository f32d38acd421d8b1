"""Any skeleton's animation as motion of the unified skeleton, unfiltered."""

from dataclasses import replace
from typing import Final

from ..arrays import Floats
from ..body.motion import Motion
from ..body.poses import Poses
from ..body.skeleton import INDEX
from ..errors import RigError
from ..maths import quaternions
from ..maths.vectors import Z_AXIS
from ..retarget.rig import BoneMap, Rig
from .converter import PoseConverter
from .floor import stand_on_floor
from .rest_pose import with_human_rest

# Cosines.
_UPRIGHT: Final = 0.7
_SAME_WAY: Final = 1 - 1e-9


def motion_from_bones(
    rig: Rig,
    bone_map: BoneMap | None,
    times: Floats,
    heads: Floats,
    turns: Floats,
    usual_up: Floats = Z_AXIS,
) -> Motion:
    """`heads` (frames, bones, 3) and `turns` (frames, bones, 4), away from the rest pose, are in
    the rig's world space. With no map, one is found."""
    rig, bone_map, turns = with_human_rest(rig, bone_map, heads, turns)
    if "Hips" not in bone_map.bones:
        raise RigError("The source has no hips. Choose their bone under Characters > Mapping.")
    converter = PoseConverter(rig, bone_map)
    poses = _stood_up(
        converter.poses(heads, turns), quaternions.rotate(converter.figure_from_world, usual_up)
    )
    poses = replace(poses, rotations=quaternions.continuous(poses.rotations))
    return Motion(times, stand_on_floor(times, poses), float(times[-1]))


def _stood_up(poses: Poses, usual_up: Floats) -> Poses:
    """A skeleton may rest lying down or leaning, and be stood up by its animation."""
    mean_up = quaternions.rotate(poses.rotations[:, INDEX["Hips"]], Z_AXIS).mean(axis=0)
    if usual_up[2] > _SAME_WAY or mean_up @ usual_up < _UPRIGHT:
        return poses
    turn = quaternions.shortest_arc(usual_up, Z_AXIS)
    rotations = quaternions.multiply(turn, poses.rotations)
    return replace(poses, root=quaternions.rotate(turn, poses.root), rotations=rotations)
