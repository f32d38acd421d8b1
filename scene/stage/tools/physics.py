"""Keeping Blender's simulations going while live: they advance only when the frame does."""

from typing import Any, Final

import bpy
from bpy.types import Scene

from ...live.timeline import frames_per_second
from ..owned import owned
from .colliders import RIGID_BODY, capsules_in, pin_capsules, unpin_capsules

_LAST_FRAME: Final = 1_000_000


class LivePhysics:
    def __init__(self) -> None:
        self._earlier: tuple[int, int] | None = None  # the playhead, and the end of the cache
        self._frame: int | None = None
        self._due = 0.0

    def step(self, scene: Scene, now: float) -> None:
        if not _is_wanted(scene):
            self.put_back(scene)
        elif is_timeline_playing():
            self._frame = None
            pin_capsules(scene)
        elif self._frame is None or scene.frame_current != self._frame:
            self.restart(scene, now)
        elif now >= self._due:
            interval = 1 / frames_per_second(scene)
            self._due = max(self._due + interval, now - interval)
            # Only rigid bodies can run on past the scene's end: cloth has a cache of its own.
            if self._frame >= (_LAST_FRAME if _cache_or_none(scene) else scene.frame_end):
                self.restart(scene, now)
            else:
                self._frame += 1
                pin_capsules(scene)
                scene.frame_set(self._frame)

    def restart(self, scene: Scene, now: float) -> None:
        """Everything goes back to where it stood on the first frame."""
        if not _is_wanted(scene) or is_timeline_playing():
            return
        cache = _cache_or_none(scene)
        if self._earlier is None:
            self._earlier = scene.frame_current, cache.frame_end if cache else scene.frame_end
        if cache:
            cache.frame_end = _LAST_FRAME
        pin_capsules(scene)
        self._frame, self._due = rewind_physics(scene), now + 1 / frames_per_second(scene)

    def put_back(self, scene: Scene) -> None:
        unpin_capsules(scene)
        if self._earlier is not None:
            frame, end = self._earlier
            self._earlier = self._frame = None
            if cache := _cache_or_none(scene):
                cache.frame_end = end
            rewind_physics(scene)
            scene.frame_set(frame)


def rewind_physics(scene: Scene) -> int:
    """Forget what has been simulated, go to the frame where it starts, and return that."""
    first = scene.frame_start
    if cache := _cache_or_none(scene):
        first = cache.frame_start
        scene.rigidbody_world.time_scale *= 1  # any change marks the cache as out of date
    scene.frame_set(first)
    return first


def simulate_up_to(scene: Scene, last_frame: int) -> None:
    """Rigid bodies freeze where their cache ends, which is frame 250 at first."""
    if (cache := _cache_or_none(scene)) and owned(scene, RIGID_BODY):
        cache.frame_end = max(cache.frame_end, last_frame)


def _cache_or_none(scene: Scene) -> Any:
    world = scene.rigidbody_world
    return world.point_cache if world and not world.point_cache.is_baked else None


def _is_wanted(scene: Scene) -> bool:
    return scene.livebody.physics.runs_live and bool(capsules_in(scene))


def is_timeline_playing() -> bool:
    return any(window.screen.is_animation_playing for window in bpy.context.window_manager.windows)
