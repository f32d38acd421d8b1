"""Making sure that the settings of a linked character are saved."""

from typing import Any

import bpy


def _complete_overridden_groups(*_: object) -> None:
    """Blender 5 saves an overridden setting only if its groups exist on the linked original too."""
    for each in bpy.data.objects:
        if each.type == "ARMATURE" and each.override_library is not None:
            _touch_groups(each.override_library.reference.livebody)
            _touch_groups(each.livebody)


def _touch_groups(group: Any) -> None:
    for member in group.bl_rna.properties:
        if member.type == "POINTER" and member.identifier != "rna_type":
            value = getattr(group, member.identifier)
            if isinstance(value, bpy.types.PropertyGroup):
                _touch_groups(value)


HANDLERS = {"save_pre": _complete_overridden_groups}
