"""Choosing the characters that are driven."""

from typing import Final

import bpy
from bpy.types import Context, Object, Scene

from ...engine.deferred import on_first_use
from ...scene.live.session import listener_or_none
from ..base import LivebodyOperator

with on_first_use():
    from ...scene.puppets.cast import (
        active_character,
        add_to_cast,
        cast_armatures,
        remove_active_from_cast,
    )
    from ...scene.puppets.casting import armature_of_or_none
    from ...scene.puppets.live import Puppeteer
    from ...scene.views.framing import bring_into_view, hide_default_cube


def show_character(operator: LivebodyOperator, scene: Scene, armature: Object) -> None:
    """For a character that has just been chosen. With no window, nobody is looking."""
    if not bpy.app.background:
        bring_into_view(scene, armature)
        if hide_default_cube(scene, armature):
            operator.report({"INFO"}, f"Hid the cube that {armature.name} stood in. Alt H shows it")


class LIVEBODY_OT_cast_selected(LivebodyOperator):
    """Add the selected armatures to the characters, or an empty row to pick one in"""

    bl_idname = "livebody.cast_selected"
    bl_label = "Add Selected"

    def run(self, context: Context) -> None:
        cast = context.scene.livebody.cast
        listed = [member.armature for member in cast.members]
        found = map(armature_of_or_none, context.selected_objects)
        armatures = [armature for armature in found if armature and armature not in listed]
        for armature in armatures:
            add_to_cast(context.scene, armature)
        if not armatures and None not in listed:
            add_to_cast(context.scene, None)


class LIVEBODY_OT_drive_selected(LivebodyOperator):
    """Let the selected character take the place of the present one, which stays in the scene"""

    bl_idname = "livebody.drive_selected"
    bl_label = "Drive Selected Instead"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select another character first")
        armature = armature_of_or_none(context.active_object)
        return armature is not None and armature not in cast_armatures(context.scene)

    def run(self, context: Context) -> None:
        context.scene.livebody.cast.picker = armature_of_or_none(context.active_object)
        show_character(self, context.scene, active_character(context.scene))


class LIVEBODY_OT_remove_character(LivebodyOperator):
    """Stop driving this character. Its armature stays in the scene"""

    bl_idname = "livebody.remove_character"
    bl_label = "Remove Character"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.scene.livebody.cast.members)

    def run(self, context: Context) -> None:
        remove_active_from_cast(context.scene)


class LIVEBODY_OT_recentre(LivebodyOperator):
    """Bring each character back to its own spot, wherever its performer stands now"""

    bl_idname = "livebody.recentre"
    bl_label = "Recentre"
    bl_options = {"REGISTER"}

    @classmethod
    def poll(cls, _context: Context) -> bool:
        cls.poll_message_set("Press Start first")
        return listener_or_none(Puppeteer) is not None

    def run(self, context: Context) -> None:
        if puppeteer := listener_or_none(Puppeteer):
            puppeteer.recentre()


CLASSES: Final = (
    LIVEBODY_OT_cast_selected,
    LIVEBODY_OT_drive_selected,
    LIVEBODY_OT_remove_character,
    LIVEBODY_OT_recentre,
)
