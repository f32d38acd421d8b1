"""The Bake panel."""

from typing import Final

from bpy.types import Context

from ..base import LivebodyPanel, form


class LIVEBODY_PT_bake(LivebodyPanel):
    bl_idname = "LIVEBODY_PT_bake"
    bl_label = "Bake"
    bl_parent_id = "LIVEBODY_PT_takes"

    def draw(self, context: Context) -> None:
        baking, column = context.scene.livebody.baking, form(self.layout)
        column.prop(baking, "quality")
        column.prop(baking, "destination")
        self.layout.operator("livebody.bake_take", icon="ACTION")
        self.layout.operator("livebody.key_pose", icon="KEY_HLT")


class LIVEBODY_PT_bake_options(LivebodyPanel):
    bl_label = "Options"
    bl_parent_id = "LIVEBODY_PT_bake"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        baking, column = context.scene.livebody.baking, form(self.layout)
        column.prop(baking, "tracking")
        column.prop(baking, "rate")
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
    bl_parent_id = "LIVEBODY_PT_bake"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        self.layout.operator("livebody.bake_clip", icon="FILEBROWSER")
        column = self.layout.column(align=True)
        column.prop(context.scene.livebody.baking, "source_armature", text="", icon="ARMATURE_DATA")
        column.operator("livebody.bake_armature")


CLASSES: Final = (LIVEBODY_PT_bake, LIVEBODY_PT_bake_options, LIVEBODY_PT_bake_other)
