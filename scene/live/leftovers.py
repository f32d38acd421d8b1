"""Keeping what a listener shows while live out of saved files and undo steps."""

from collections.abc import Callable
from typing import Final

import bpy

# Autosaves and undo steps are made without warning, so those are cleared as they come back.
_EVENTS: Final = ("save_pre", "load_post", "undo_post", "redo_post")


def add_clearer(clear: Callable[..., None]) -> None:
    """`clear` must be a persistent handler. A listener shows its things again at a later tick."""
    for event in _EVENTS:
        getattr(bpy.app.handlers, event).append(clear)


def remove_clearer(clear: Callable[..., None]) -> None:
    for event in _EVENTS:
        getattr(bpy.app.handlers, event).remove(clear)
