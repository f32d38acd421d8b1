"""What a gesture does."""

from typing import Any, Final

import bpy
from bpy.types import Scene

from ...engine.errors import InputError
from ...engine.gestures.recogniser import Firing, Matcher
from ...engine.gestures.settings import Effect, PropertyValue
from ..live.session import LiveSession
from ..network.messages import send_osc
from ..puppets.cast import active_character
from ..takes.library import selected_entry_or_none
from ..takes.review import drop_take, keep_take
from .playing import Player

_LONGEST_PROPERTY_NAME_BYTES: Final = 63


def take_effect(
    session: LiveSession, scene: Scene, entry: Any, firing: Firing, player: Player
) -> None:
    """All but starting and stopping a recording."""
    match entry.effect:
        case Effect.KEEP_TAKE | Effect.DROP_TAKE:
            take = selected_entry_or_none(scene)
            # A stray movement must never delete a take that was kept.
            if take is not None and take.is_new and not session.recording.is_active:
                try:
                    (keep_take if entry.effect == Effect.KEEP_TAKE else drop_take)(scene)
                finally:
                    _push_undo_step(entry.name)
        case Effect.PLAY_ACTION:
            if entry.action is None:
                raise InputError(f"The gesture {entry.name} has no action to play. Pick one.")
            player.start(entry.target or active_character(scene), entry.action, firing.time)
        case Effect.SET_PROPERTY if entry.property_value == PropertyValue.TOGGLE:
            _set_property(scene, entry, not _property(scene, entry))
        case Effect.SET_PROPERTY if entry.property_value == PropertyValue.COUNT:
            _set_property(scene, entry, _property(scene, entry) + 1)
        case Effect.SEND_OSC:
            send_osc(entry.osc_address, entry.osc_path, entry.name, firing.person)


def follow_with_property(scene: Scene, entry: Any, matchers: list[Matcher]) -> None:
    """For the values that change all the time. Also makes the property, for drivers to find."""
    match entry.property_value:
        case PropertyValue.HELD:
            value = float(any(each.is_held for each in matchers))
        case PropertyValue.NEARNESS:
            value = max((each.nearness for each in matchers), default=0.0)
        case _:
            value = _property(scene, entry)
    _set_property(scene, entry, value)


def _push_undo_step(name: str) -> None:
    """Keeping bakes an action, and undo crashes on data that appeared between its steps."""
    if not bpy.app.background:
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            bpy.ops.ed.undo_push(message=name)


def _property(scene: Scene, entry: Any) -> float:
    name = entry.property_name
    is_usable = 0 < len(name.encode()) <= _LONGEST_PROPERTY_NAME_BYTES and name != "livebody"
    if not is_usable or not isinstance(scene.get(name, 0.0), float | int):
        raise InputError(
            f"The gesture {entry.name} cannot set a property named {name!r:.70}. "
            "Give it a short name that nothing else in the scene uses."
        )
    return float(scene.get(name, 0.0))


def _set_property(scene: Scene, entry: Any, value: float) -> None:
    if _property(scene, entry) != value or entry.property_name not in scene:
        scene[entry.property_name] = float(value)
        scene.update_tag()  # or drivers do not notice
