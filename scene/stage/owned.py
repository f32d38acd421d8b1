"""Objects that a stage tool has made, marked so that it can find and remove exactly those."""

from collections.abc import Iterable
from typing import Any, Final

import bpy
from bpy.types import Object, Scene

_ROLE_KEY: Final = "livebody_role"
_OWNER_KEY: Final = "livebody_owner"
_COLLECTION_NAME: Final = "Livebody Stage"


def add_owned(scene: Scene, role: str, name: str, data: Any, owner: Object | None = None) -> Object:
    """A new object in the stage's collection. `owner` is the armature that it serves."""
    made = bpy.data.objects.new(name, data)
    made[_ROLE_KEY] = role
    if owner is not None:
        made[_OWNER_KEY] = owner
    if (collection := _collection_or_none(scene)) is None:
        collection = bpy.data.collections.new(_COLLECTION_NAME)
        collection[_ROLE_KEY] = "stage"
        scene.collection.children.link(collection)
    collection.objects.link(made)
    return made


def owned(scene: Scene, role: str, owner: Object | None = None) -> list[Object]:
    """With no `owner`, everybody's."""
    collection = _collection_or_none(scene)
    return [
        each
        for each in (collection.all_objects if collection else ())
        if each.get(_ROLE_KEY) == role and owner in (None, each.get(_OWNER_KEY))
    ]


def owner_or_none(made: Object) -> Object | None:
    return made.get(_OWNER_KEY)


def remove_owned(scene: Scene, objects: Iterable[Object]) -> None:
    """Also removes the data, materials and actions that nothing else uses."""
    objects = list(objects)
    data = {each.data for each in objects if each.data}
    materials = {material for each in data for material in getattr(each, "materials", ())}
    actions = {each.animation_data.action for each in objects if each.animation_data}
    bpy.data.batch_remove(objects)
    for blocks in (data, materials, actions):
        bpy.data.batch_remove([b for b in blocks if b and b.users == int(b.use_fake_user)])
    collection = _collection_or_none(scene)
    if collection and not collection.objects and not collection.children:
        bpy.data.collections.remove(collection)


def _collection_or_none(scene: Scene) -> Any:
    return next((each for each in scene.collection.children_recursive if _ROLE_KEY in each), None)
