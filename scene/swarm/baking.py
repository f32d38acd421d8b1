"""Baking the swarm's flight, round the characters' animation or round a take's performers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Scene

from ...engine.arrays import Floats
from ...engine.baking.sampling import baked_span
from ...engine.baking.settings import BakeSettings, TrackingSource
from ...engine.body.motion import Motion
from ...engine.pipeline import solve_take, take_settings
from ...engine.swarm.flight import fly, positions_of, step_times
from ...engine.takes.take import Take
from ...engine.tracking.settings import BodyMode
from ..live.timeline import frames_per_second
from ..playhead import go_to_frame, playhead_kept
from ..properties.capture import tracking_settings
from ..properties.swarm import swarm_settings
from ..puppets.cast import cast_armatures
from ..puppets.live import puppeteer_or_none
from .objects import store_flight, swarm_or_none
from .people import CharacterReader, flies_round_performers


def bake_swarm_with_take(
    scene: Scene, take: Take, motions: Sequence[Motion], settings: BakeSettings, start_frame: float
) -> None:
    """Once the characters have their keys. Does nothing without a swarm."""
    if swarm_or_none(scene) is None:
        return
    fps, swarm = frames_per_second(scene), swarm_settings(scene)
    start, end = baked_span(motions[0].seconds, fps, settings)
    if flies_round_performers(scene):
        times = start + step_times(end - start, swarm.count)
        positions = positions_of(_as_in_room(scene, take, motions, settings), times)
    else:
        positions = characters_between(scene, start_frame, start_frame + (end - start) * fps)
    store_flight(scene, fly(positions, swarm), start_frame)


def characters_between(scene: Scene, first_frame: float, last_frame: float) -> Floats:
    """(steps, characters, joints, 3), however they are animated."""
    fps = frames_per_second(scene)
    times = step_times((last_frame - first_frame) / fps, scene.livebody.swarm.count)
    armatures, reader, positions = cast_armatures(scene), CharacterReader(), []
    if not armatures:
        return np.zeros((len(times), 0))
    if puppeteer := puppeteer_or_none():
        puppeteer.put_back(scene)
    with playhead_kept(scene):
        for frame in np.round(first_frame + times * fps, 4).tolist():
            go_to_frame(scene, frame)
            positions.append(list(reader.positions(armatures).values()))
    return np.array(positions)


def _as_in_room(
    scene: Scene, take: Take, motions: Sequence[Motion], settings: BakeSettings
) -> Sequence[Motion]:
    """Motions that were mirrored, or held in place, are solved again."""
    is_recorded = settings.tracking == TrackingSource.RECORDED
    used = take_settings(take) if is_recorded else tracking_settings(scene)
    plain = replace(used, mirror=False, mode=BodyMode.FULL)
    return motions if used == plain else solve_take(take, plain, settings.quality)
