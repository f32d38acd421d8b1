"""The list of takes: import, rename, preview, keep, delete and recover."""

import os
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Context, Event, OperatorFileListElement
from bpy_extras.io_utils import ImportHelper

from ...engine.baking.settings import Destination
from ...engine.deferred import is_loaded, on_first_use
from ...engine.errors import InputError, LivebodyError
from ...scene.live.session import notices, stop_session
from ..base import JobOperator, LivebodyOperator
from ..capture.session import capturing_session_or_none, go_live, session_in_or_none

with on_first_use():
    from ...engine.takes import naming
    from ...scene.files import absolute_path
    from ...scene.jobs import Work
    from ...scene.takes import library, places, recovery, review


def with_hint_to_stop(message: str) -> str:
    """The live pose hides a new action, as if nothing had been baked."""
    return f"{message}. Press Stop to see the action" if capturing_session_or_none() else message


class TakeOperator(LivebodyOperator):
    """Acts on the selected take."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Record or import a take first")
        return library.selected_entry_or_none(context.scene) is not None


class LIVEBODY_OT_import_take(LivebodyOperator, ImportHelper):
    """Add takes, Kinect recordings or BVH files to the list. The originals are left as they are"""

    bl_idname = "livebody.import_take"
    bl_label = "Import Take"

    filter_glob: StringProperty(default="*.lbtake;*.csv;*.json;*.bvh;*.txt", options={"HIDDEN"})
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[str]:
        # Takes of a file that was never saved lie where nobody would look for them.
        folder = places.takes_folder(context.scene)
        if not self.properties.filepath and os.path.isdir(folder):  # noqa: PTH112
            self.properties.filepath = f"{folder}{os.sep}"
        return ImportHelper.invoke(self, context, event)

    def run(self, context: Context) -> str:
        chosen = absolute_path(self.filepath)
        paths = [chosen.parent / file.name for file in self.files if file.name] or [chosen]
        names, refusals = [], []
        for path in paths:
            try:
                take = library.import_take(context.scene, path)
            except LivebodyError as error:
                refusals.append(str(error))
                continue
            names.append(take.name)
            self.warn(*take.warnings)
        if not names:
            raise InputError(" ".join(refusals))
        self.warn(*refusals)
        return f"Imported {', '.join(names)}"


class LIVEBODY_OT_rename_take(TakeOperator):
    """Rename the selected take and its file"""

    bl_idname = "livebody.rename_take"
    bl_label = "Rename Take"

    name: StringProperty(name="Name", description="The take's new name")

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.name = library.selected_entry(context.scene).name
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        library.rename_take(library.selected_entry(context.scene), self.name)


class LIVEBODY_OT_preview_take(TakeOperator):
    """Play or pause the selected take on the character, without baking it"""

    bl_idname = "livebody.preview_take"
    bl_label = "Preview"

    def run(self, context: Context) -> None:
        session = session_in_or_none(context.scene) or go_live(
            self, context.scene, preview_only=True
        )
        if session.recording.is_active:
            raise InputError("A take is being recorded. Stop recording first.")
        if session.preview and session.preview.name == library.selected_entry(context.scene).name:
            session.preview.is_playing = not session.preview.is_playing
        else:
            session.start_preview(context.scene)


class LIVEBODY_OT_stop_preview(LivebodyOperator):
    """End the preview"""

    bl_idname = "livebody.stop_preview"
    bl_label = "End Preview"
    bl_options = {"REGISTER"}

    def run(self, context: Context) -> None:
        review.stop_preview()


class LIVEBODY_OT_keep_take(TakeOperator, JobOperator):
    """Keep the take, bake it and write its automatic exports"""

    bl_idname = "livebody.keep_take"
    bl_label = "Keep"

    play: BoolProperty(
        name="Play",
        description="Also stop capturing and play the timeline",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        then = "stop capturing and play it" if properties.play else "be ready for the next take"
        return f"Turn the take into an action and write its automatic exports, then {then}"

    def prepare(self, context: Context) -> Work:
        work = review.keeping_job(context.scene)
        if self.play:
            stop_session()
        return work

    def finish(self, context: Context, result: Any) -> str:
        path, solved = result
        self.warn(*review.finish_keeping(context.scene, path, solved))
        if self.play:
            _play_timeline(context)
        return with_hint_to_stop(f"Kept {path.stem}") if solved else f"Kept {path.stem}"


def _play_timeline(context: Context) -> None:
    scene = context.scene
    if scene.livebody.baking.destination == Destination.NEW_ACTION:  # others begin at the playhead
        scene.frame_set(scene.frame_start)
    if not bpy.app.background and not context.screen.is_animation_playing:
        bpy.ops.screen.animation_play()


class LIVEBODY_OT_delete_take(TakeOperator):
    """Remove the take from the list. Its file moves to the folder 'deleted', beside the others"""

    bl_idname = "livebody.delete_take"
    bl_label = "Delete"
    bl_options = {"UNDO"}  # Repeat Last would delete the next take without asking

    def invoke(self, context: Context, event: Event) -> set[str]:
        return context.window_manager.invoke_confirm(
            self,
            event,
            title=f"Delete {library.selected_entry(context.scene).name}?",
            message=f"Its file moves to the folder '{naming.DELETED_FOLDER}'.",
            confirm_text="Delete",
            icon="WARNING",
        )

    def run(self, context: Context) -> str | None:
        place = review.drop_take(context.scene)
        return f"Moved to {place}" if place else None


class LIVEBODY_OT_recover_takes(LivebodyOperator):
    """Add what is left of the takes whose recording broke off to the list"""

    bl_idname = "livebody.recover_takes"
    bl_label = "Recover"

    def run(self, context: Context) -> str:
        return " ".join(recovery.recover_takes(context.scene)) or "No take is unfinished"


class LIVEBODY_OT_ignore_unfinished(LivebodyOperator):
    """Stop offering these takes. Their files stay where they are"""

    bl_idname = "livebody.ignore_unfinished"
    bl_label = "Ignore"
    bl_options = {"REGISTER"}

    def run(self, context: Context) -> None:
        recovery.ignore_unfinished()


def _forget_offers() -> None:
    if is_loaded(recovery):
        recovery.offered_takes.cache_clear()


def _after_undo(*_scene: Any) -> None:
    for scene in bpy.data.scenes:
        library.follow_files_after_undo(scene)


def _after_load(*_file: Any) -> None:
    library.forget_file_history()
    _forget_offers()
    notices.clear()
    for scene in bpy.data.scenes:
        library.follow_files(scene)


def _before_save(blend_path: str = "", *_unused: Any) -> None:
    for scene in bpy.data.scenes:
        library.follow_files(scene, blend_path)


HANDLERS = {
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "load_post": _after_load,
    "save_pre": _before_save,
}


def register() -> None:
    _forget_offers()


CLASSES = (
    LIVEBODY_OT_import_take,
    LIVEBODY_OT_rename_take,
    LIVEBODY_OT_preview_take,
    LIVEBODY_OT_stop_preview,
    LIVEBODY_OT_keep_take,
    LIVEBODY_OT_delete_take,
    LIVEBODY_OT_recover_takes,
    LIVEBODY_OT_ignore_unfinished,
)
