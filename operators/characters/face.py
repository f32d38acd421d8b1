"""Letting faces join the live session, and keeping their live values out of files and undo."""

from typing import Final

from ...engine.deferred import on_first_use
from ...scene.face.earlier import put_faces_back
from ...scene.live.leftovers import add_clearer, remove_clearer

with on_first_use():
    from ...scene.face.live import FaceListener

LIVE_LISTENERS: Final = (FaceListener,)


def register() -> None:
    add_clearer(put_faces_back)


def unregister() -> None:
    remove_clearer(put_faces_back)
