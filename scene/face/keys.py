"""The shape keys of a character's meshes."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Key, Object

from ...engine.arrays import Floats
from ...engine.face.settings import FaceSettings
from ...engine.face.shape_keys import key_weights
from ..rigs.skin import meshes_of


def key_names(armature: Object) -> list[str]:
    return list(dict.fromkeys(block.name for _, block in _free_blocks(armature)))


def driven_blocks(armature: Object, settings: FaceSettings) -> list[tuple[Key, Any, Floats]]:
    """Each shape key that follows the face, with its owner and its (face values,) weights."""
    blocks = list(_free_blocks(armature)) if settings.enabled else []
    weights = key_weights([block.name for _, block in blocks], settings)
    return [(key, block, weights[block.name]) for key, block in blocks if block.name in weights]


def _free_blocks(armature: Object) -> Iterator[tuple[Key, Any]]:
    """Those whose value is ours to set: not linked, and not moved by a driver of the rig's."""
    for key in dict.fromkeys(mesh.data.shape_keys for mesh in meshes_of(armature)):
        if key is None or key.library or not key.use_relative:
            continue
        drivers = key.animation_data.drivers if key.animation_data else ()
        taken = {driver.data_path for driver in drivers if not driver.mute}
        for block in key.key_blocks[1:]:
            if not taken or block.path_from_id("value") not in taken:
                yield key, block
