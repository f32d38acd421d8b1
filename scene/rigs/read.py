"""An armature object as plain arrays."""

from typing import Any, Final

import numpy as np
from bpy.types import Object

from ...engine.errors import RigError
from ...engine.maths.vectors import TINY, transform_points
from ...engine.retarget.rig import Rig
from .skin import read_skin

_PARENTING_CONSTRAINTS: Final = ("COPY_TRANSFORMS", "CHILD_OF", "COPY_LOCATION")


def read_rig(armature: Object) -> Rig:
    """The rest pose, whatever the current one. The order of bones is not Blender's: use names."""
    if armature is None or armature.type != "ARMATURE":
        raise RigError("That object is not an armature. Pick the character's armature.")
    bones = _parents_first(armature.data.bones)
    if not bones:
        raise RigError(f"{armature.name} has no bones. Pick another armature.")
    world_from_armature = np.array(armature.matrix_world, float)
    if not abs(np.linalg.det(world_from_armature)) > TINY**2:
        raise RigError(f"{armature.name} is scaled to nothing. Give it a scale above zero.")
    index = {bone.name: place for place, bone in enumerate(bones)}
    skin, skin_centres, skin_spreads = read_skin(armature, index)
    leaders, ik_targets = _constraint_links(armature, index)
    return Rig(
        names=tuple(index),
        parents=np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones]),
        world_from_bone=world_from_armature @ np.array([bone.matrix_local for bone in bones]),
        tails=transform_points(world_from_armature, np.array([bone.tail_local for bone in bones])),
        deforms=np.array([bone.use_deform for bone in bones]),
        skin=skin,
        skin_centres=skin_centres,
        skin_spreads=skin_spreads,
        leaders=leaders,
        ik_targets=ik_targets,
    )


def _parents_first(bones: Any) -> list[Any]:
    ordered, waiting = [], [bone for bone in bones if bone.parent is None][::-1]
    while waiting:
        ordered.append(waiting.pop())
        waiting += list(ordered[-1].children)[::-1]
    return ordered


def _constraint_links(
    armature: Object, index: dict[str, int]
) -> tuple[dict[int, int], dict[int, int]]:
    leaders: dict[int, int] = {}
    ik_targets: dict[int, int] = {}
    # A new armature has no pose until the scene is next evaluated.
    for bone in armature.pose.bones if armature.pose else ():
        for constraint in bone.constraints:
            is_own = getattr(constraint, "target", None) == armature
            target = index.get(getattr(constraint, "subtarget", "")) if is_own else None
            if target is None or bone.name not in index:
                continue
            if constraint.type == "IK":
                ik_targets[target] = index[bone.name]
            elif constraint.type in _PARENTING_CONSTRAINTS:
                leaders.setdefault(index[bone.name], target)
    return leaders, ik_targets
