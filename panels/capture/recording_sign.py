"""The countdown and the recording sign, large enough to read from across the room."""

from typing import Any, Final

import blf
import bpy

from ...scene.live.session import session_or_none

_FONT: Final = 0
_WHITE: Final = (1.0, 1.0, 1.0, 1.0)
_RED: Final = (1.0, 0.15, 0.12, 1.0)

_handles: Final[list[Any]] = []


def draw_large_text(text: str, size: float, height: float, colour: tuple[float, ...]) -> None:
    """Centred in the viewport. `size` and the baseline's `height` are shares of its height."""
    region = bpy.context.region
    sidebar = next(each for each in bpy.context.area.regions if each.type == "UI")
    covered = sidebar.width if bpy.context.preferences.system.use_region_overlap else 0
    free_width = max(region.width - covered, 1)
    blf.size(_FONT, size * min(region.height, free_width))
    width, _ = blf.dimensions(_FONT, text)
    blf.position(_FONT, (free_width - width) / 2, height * region.height, 0)
    blf.enable(_FONT, blf.SHADOW)
    blf.shadow(_FONT, 5, 0, 0, 0, 1)
    blf.color(_FONT, *colour)
    blf.draw(_FONT, text)
    blf.disable(_FONT, blf.SHADOW)


def _draw_sign() -> None:
    session = session_or_none()
    if session is None:
        return
    if recorder := session.capture.recorder:
        draw_large_text(f"\N{BLACK CIRCLE} REC {recorder.seconds:.1f} s", 0.11, 0.82, _RED)
        draw_large_text(f"{recorder.frames} frames", 0.05, 0.76, _WHITE)
        if not session.capture.people:
            trouble = "Nobody in view" if session.capture.frame_rate else "No signal"
            draw_large_text(trouble, 0.11, 0.5, _RED)
    elif session.recording.count:
        draw_large_text(str(session.recording.count), 0.6, 0.3, _WHITE)
    elif session.recording.is_waiting:
        draw_large_text("Waiting for the source", 0.06, 0.5, _WHITE)


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw_sign, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
