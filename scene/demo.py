"""The demo: what a new user would click, done by script."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final

import bpy
from bpy.types import Scene

from ..engine.body.kinect_joints import SENSOR_FPS
from ..engine.errors import LivebodyError
from ..engine.files import replacing
from .files import quiet, save_blend_copy
from .live.session import notices, session_or_none, tick_session
from .stage.setup import set_up_stage

_SECONDS: Final = 8.0
_TICK_S: Final = 0.01
_PICTURE_AT_S: Final = 1.2  # in the middle of the wave
_PICTURE_PIXELS: Final = (960, 640)
_PICTURE_SAMPLES: Final = 12


def play_demo(folder: Path) -> Iterator[str]:
    """In an empty file. Yields a line on each step."""
    scene = bpy.context.scene
    scene.render.fps = SENSOR_FPS
    set_up_stage(scene)
    yield f"Recording {_SECONDS:g} s of the simulated performer"
    record_simulator(scene, folder, _SECONDS)
    yield "Refining and baking"
    press(bpy.ops.livebody.keep_take)
    for name in ("demo.bvh", "demo.fbx"):
        press(bpy.ops.livebody.export_take, filepath=str(folder / name))
        yield f"Wrote {folder / name}"
    scene.frame_end = scene.frame_start + round(_SECONDS * SENSOR_FPS)
    yield from save_and_render(scene, folder, scene.frame_start + round(_PICTURE_AT_S * SENSOR_FPS))


def record_simulator(scene: Scene, folder: Path, seconds: float) -> None:
    """Start, Record and Stop. The take goes where a .blend file in `folder` would keep it."""
    recording = scene.livebody.recording
    scene.livebody.source.kind = "simulator"
    for_now = {"folder": str(folder / "takes"), "delay": 0, "length": seconds, "preview": False}
    for name, value in for_now.items():
        setattr(recording, name, value)
    press(bpy.ops.livebody.start_capture)
    press(bpy.ops.livebody.toggle_recording)
    while tick_session() and (session := session_or_none()) and session.recording.is_active:
        time.sleep(_TICK_S)
    if notices:
        raise LivebodyError(notices[0])
    press(bpy.ops.livebody.stop_capture)
    for name in for_now:
        recording.property_unset(name)


def save_and_render(scene: Scene, folder: Path, frame: int) -> Iterator[str]:
    scene.frame_set(frame)
    scene.render.resolution_x, scene.render.resolution_y = _PICTURE_PIXELS
    save_blend_copy(folder / "demo.blend")
    yield f"Wrote {folder / 'demo.blend'}"
    scene.render.engine = "CYCLES"  # the only one that needs no graphics card
    scene.cycles.samples = _PICTURE_SAMPLES
    with replacing(folder / "demo.png") as draft:
        press(bpy.ops.render.render)
        with quiet():
            bpy.data.images["Render Result"].save_render(str(draft))
    yield f"Wrote {folder / 'demo.png'}"


def press(operator: Any, **properties: Any) -> None:
    """Call an operator, whose report of an error reaches a script as a RuntimeError."""
    try:
        with quiet():
            operator(**properties)
    except RuntimeError as error:
        raise LivebodyError(str(error).strip().removeprefix("Error: ")) from error
