"""The parts of the Takes panel that concern baking."""

from typing import Final

from bpy.types import Context

from ..base import LivebodyPanel, form


class LIVEBODY_PT_bake_options(LivebodyPanel):
    bl_label = "Bake Options"
    bl_parent_id = "LIVEBODY_PT_takes"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        baking, column = context.scene.livebody.baking, form(self.layout)
        for name in ("destination", "quality", "tracking"):
            column.prop(baking, name)
        column.prop(baking, "rate", text="Keys/Second")  # in full it is cut off
        for switch, details in (
            ("use_range", ("first_frame", "last_frame")),
            ("thin", ("angle_tolerance", "distance_tolerance")),
            ("loop", ("loop_seconds",)),
        ):
            column.prop(baking, switch)
            for detail in details if getattr(baking, switch) else ():
                column.prop(baking, detail)


class LIVEBODY_PT_bake_other(LivebodyPanel):
    bl_label = "Other Animation"
    bl_parent_id = "LIVEBODY_PT_takes"
    bl_order = 30
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        self.layout.operator("livebody.bake_clip", icon="FILEBROWSER")
        column = self.layout.column(align=True)
        baking, empty = context.scene.livebody.baking, "Armature to copy from"
        column.prop(baking, "source_armature", text="", icon="ARMATURE_DATA", placeholder=empty)
        column.operator("livebody.bake_armature")
        self.layout.operator("livebody.key_pose", icon="KEY_HLT")


CLASSES: Final = (LIVEBODY_PT_bake_options, LIVEBODY_PT_bake_other)
