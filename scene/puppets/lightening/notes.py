"""Turning modifiers off, with a note on their own object of which they were.

An undo step, an autosave or a copy of the object that is made meanwhile holds the note together
with the modifiers, so they can be turned on again whenever and wherever that comes back.
"""

from collections.abc import Collection, Sequence

import bpy
from bpy.types import Modifier, Object

from ...properties.characters.character import character_for_notes, note_edit


def turn_off(part: Object, modifiers: Sequence[Modifier]) -> None:
    """Once only, so that one which the user turns on again stays on."""
    if modifiers and not _note_of(part):
        numbers = " ".join(str(each.persistent_uid) for each in modifiers)
        character_for_notes(part).lightened = numbers
        for modifier in modifiers:
            modifier.show_viewport = False


def turn_back_on(but_for: Collection[Object] = ()) -> None:
    for part in bpy.data.objects:
        if (numbers := _note_of(part).split()) and part not in but_for:
            for modifier in part.modifiers:
                if str(modifier.persistent_uid) in numbers:
                    modifier.show_viewport = True
            part.livebody.character.lightened = ""


def restore_modifiers(*_cause: object) -> None:
    """Turn all back on; while live, until the next tick."""
    turn_back_on()
    note_edit()


def _note_of(part: Object) -> str:
    # Merely reading our properties would store them on every object in the file.
    is_ours = "livebody" in part.bl_rna.properties and part.is_property_set("livebody")
    return part.livebody.character.lightened if is_ours else ""
