"""Beeps for a performer who cannot see the screen."""

from contextlib import suppress
from enum import Enum
from functools import cache
from typing import Any

import bpy

from ...sensor.audio import play_tone


class Beep(Enum):
    """Pitch in hertz and length in seconds."""

    COUNT = (660, 0.1)
    START = (1320, 0.35)
    STOP = (440, 0.35)


def play_beep(beep: Beep) -> None:
    if bpy.app.background:
        return
    pitch, seconds = beep.value
    try:
        import aud
    except ImportError:  # some Linux builds of Blender lack it
        play_tone(pitch, seconds)
        return
    tone = aud.Sound.sine(pitch).limit(0, seconds).fadein(0, 0.01).fadeout(seconds - 0.03, 0.03)
    with suppress(aud.error):  # no speakers is no reason to stop recording
        _speakers().play(tone.volume(0.5))


@cache
def _speakers() -> Any:
    import aud

    return aud.Device()
