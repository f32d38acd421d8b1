"""Letting heavy modifiers rest while live, and keeping that out of files and undo."""

from typing import Final

from ...engine.deferred import on_first_use
from ...scene.live.leftovers import CLEARING_EVENTS
from ...scene.puppets.lightening.notes import restore_modifiers

with on_first_use():
    from ...scene.puppets.lightening.live import Lightener

LIVE_LISTENERS: Final = (Lightener,)
HANDLERS = dict.fromkeys(CLEARING_EVENTS, restore_modifiers)
