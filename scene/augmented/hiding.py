"""Hiding the characters and the stage's floor, which would cover the real people and floor.

Each hidden object carries a mark, so that it is shown again whatever undo has done meanwhile.
"""

from typing import Final

import bpy
from bpy.types import Object, Scene

from ..puppets.cast import cast_armatures
from ..rigs.skin import meshes_of
from ..stage.owned import owned, owner_or_none
from ..stage.setup import SET

_HIDDEN_KEY: Final = "livebody_hidden_by_augmented_view"


def hide_characters(scene: Scene) -> None:
    """What the user has hidden stays theirs, and what they show again stays shown."""
    armatures = cast_armatures(scene)
    covering = {each for each in owned(scene, SET) if each.type == "MESH"}
    covering.update(armatures, *map(meshes_of, armatures))
    for each in _layer_objects(scene):
        is_covering = each in covering or owner_or_none(each) in armatures
        if is_covering and _HIDDEN_KEY not in each and not each.hide_get() and not each.library:
            each[_HIDDEN_KEY] = True
            each.hide_set(True)


def show_characters(scene: Scene) -> None:
    for each in _layer_objects(scene):
        if each.pop(_HIDDEN_KEY, False):
            each.hide_set(False)


def _layer_objects(scene: Scene) -> list[Object]:
    layer = bpy.context.view_layer
    return list(filter(None, layer.objects)) if layer.id_data == scene else []
