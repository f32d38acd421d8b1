"""Letting faces join the live session, and keeping their live values out of files and undo."""

from typing import Final

from ...engine.deferred import on_first_use
from ...scene.face.earlier import put_faces_back
from ...scene.live.leftovers import CLEARING_EVENTS

with on_first_use():
    from ...scene.face.live import FaceListener

LIVE_LISTENERS: Final = (FaceListener,)
HANDLERS = dict.fromkeys(CLEARING_EVENTS, put_faces_back)
