"""The rig that the retargeting benchmarks drive."""

import bpy

from livebody.engine.body.skeleton import JOINTS, LEAVES, MEAN_OFFSETS
from livebody.scene.avatars.armature import add_unified_armature


def add_65_bone_rig(name: str) -> bpy.types.Object:
    """Laid out as a Mixamo character: 52 joints and 13 tips. It is left active."""
    rig = add_unified_armature(bpy.context.scene, name, MEAN_OFFSETS)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for leaf in LEAVES:
        parent, tip = bones[JOINTS[leaf]], bones.new(f"{JOINTS[leaf]}_End")
        tip.head, tip.tail, tip.parent = parent.tail, parent.tail + parent.vector, parent
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig
