"""A scene of our own in which to build what is exported, so that the user's is never touched."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

import bpy
from bpy.types import Object, Scene

_KINDS_MADE: Final = ("objects", "armatures", "meshes", "actions", "images", "scenes")


@contextmanager
def workshop(fps: float) -> Iterator[Scene]:
    """The current scene while it lasts. Everything that is made in it goes with it."""
    before = _data_blocks()
    window = bpy.context.window
    user_scene, user_layer = (window.scene, window.view_layer) if window else (None, None)
    try:
        scene = bpy.data.scenes.new("Livebody Export")
        scene.render.fps = round(fps)
        scene.render.fps_base = round(fps) / fps
        if window:  # the glTF exporter goes by the window, not by the context
            window.scene = scene
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            yield scene
    finally:
        if window:
            window.scene, window.view_layer = user_scene, user_layer
        bpy.data.batch_remove(list(_data_blocks() - before))


def copy_into(scene: Scene, original: Object) -> Object:
    """A copy that shares the original's data, and is evaluated even if that is hidden."""
    copy = original.copy()
    copy.hide_viewport = False
    scene.collection.objects.link(copy)
    return copy


def _data_blocks() -> set[bpy.types.ID]:
    return {block for kind in _KINDS_MADE for block in getattr(bpy.data, kind)}
