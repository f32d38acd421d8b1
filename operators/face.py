"""Letting faces join the live session, and keeping their live values out of saved files."""

import bpy

from ..scene.face.live import FaceListener, put_faces_back

LIVE_LISTENERS = (FaceListener,)


def register() -> None:
    bpy.app.handlers.save_pre.append(put_faces_back)


def unregister() -> None:
    bpy.app.handlers.save_pre.remove(put_faces_back)
