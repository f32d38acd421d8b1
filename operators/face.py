"""Letting faces join the live session, and keeping their live values out of files and undo."""

from typing import Final

import bpy

from ..scene.face.live import FaceListener, put_faces_back

LIVE_LISTENERS: Final = (FaceListener,)

_EVENTS: Final = ("save_pre", "load_post", "undo_post", "redo_post")


def register() -> None:
    for event in _EVENTS:
        getattr(bpy.app.handlers, event).append(put_faces_back)


def unregister() -> None:
    for event in _EVENTS:
        getattr(bpy.app.handlers, event).remove(put_faces_back)
