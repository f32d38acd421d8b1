"""Adding a built-in character."""

from bpy.types import Context

from ..engine.avatars.settings import AvatarSettings
from ..scene.avatars.mannequin import add_mannequin
from ..scene.properties.declared import read_settings, with_settings
from .base import LivebodyOperator


@with_settings(AvatarSettings)
class LIVEBODY_OT_add_character(LivebodyOperator):
    """Add a ready-made character that moves with the performer"""

    bl_idname = "livebody.add_character"
    bl_label = "Add Character"

    def run(self, context: Context) -> str:
        armature = add_mannequin(context.scene, read_settings(self, AvatarSettings))
        return f"Added {armature.name}"


CLASSES = (LIVEBODY_OT_add_character,)
