"""What Diagnose asks for, large enough to read from in front of the sensor."""

import textwrap
from typing import Any, Final

import bpy

from ...engine.deferred import on_first_use
from .recording_sign import draw_large_text

with on_first_use():
    from ...scene.doctor import examination_or_none

_COLUMNS: Final = 24
_SIZE: Final = 0.075
_LINE_STEP: Final = 0.1
_TOP_LINE: Final = 0.6
_YELLOW: Final = (1.0, 0.9, 0.4, 1.0)

_handles: Final[list[Any]] = []


def _draw_prompt() -> None:
    if examination := examination_or_none():
        for row, line in enumerate(textwrap.wrap(examination.prompt, _COLUMNS)):
            draw_large_text(line, _SIZE, _TOP_LINE - row * _LINE_STEP, _YELLOW)


def register() -> None:
    viewport = bpy.types.SpaceView3D
    _handles.append(viewport.draw_handler_add(_draw_prompt, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
