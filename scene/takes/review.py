"""Keeping or deleting a take, whether by button or by gesture."""

from pathlib import Path

from bpy.types import Scene

from ..live.session import session_or_none
from .library import delete_selected_take, selected_entry
from .places import path_of


def keep_take(scene: Scene) -> None:
    """Mark the selected take as kept, and write its automatic exports."""
    from ..exports.automatic import export_kept_take

    entry = selected_entry(scene)
    entry.is_new = False
    stop_preview()
    export_kept_take(scene, path_of(entry))


def drop_take(scene: Scene) -> Path | None:
    """Where the selected take has been moved to; None if its file was missing."""
    stop_preview()
    return delete_selected_take(scene)


def stop_preview() -> None:
    if session := session_or_none():
        session.stop_preview()
