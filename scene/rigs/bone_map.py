"""An armature's mapping: what is found, under what the user has corrected."""

from bpy.types import Object

from ...engine.retarget.mapping.find import find_bone_map
from ...engine.retarget.rig import BoneMap, Rig
from .read import read_rig


def bone_map_of(armature: Object, rig: Rig | None = None) -> BoneMap:
    """Pass `rig` if it has been read already."""
    return find_bone_map(rig or read_rig(armature))
