"""Visiting other frames of a scene, and coming back."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from bpy.types import Scene


def go_to_frame(scene: Scene, frame: float) -> None:
    scene.frame_set(math.floor(frame), subframe=frame % 1)


@contextmanager
def playhead_kept(scene: Scene) -> Iterator[None]:
    """The scene is evaluated again only if the playhead has moved, so unkeyed poses last."""
    before = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        if (scene.frame_current, scene.frame_subframe) != before:
            scene.frame_set(before[0], subframe=before[1])
