"""When and where in the scene a take's cloud belongs."""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from bpy.types import Object, Scene

from ...engine.arrays import Floats
from ...engine.baking.settings import BakeSettings, TrackingSource
from ...engine.body.motion import Motion
from ...engine.body.skeleton import joints, leg_length_m, rest_positions
from ...engine.cloud.reading import cloud_or_none
from ...engine.maths import quaternions
from ...engine.maths.vectors import length
from ...engine.pipeline import take_settings
from ...engine.retarget.reference import infer_reference
from ...engine.retarget.transfer.apply import origins_of
from ...engine.retarget.transfer.figure import Figure
from ...engine.takes.take import Take
from ...engine.tracking.settings import TrackingSettings
from ..live.timeline import frames_per_second, timeline_frame_or_none
from ..properties.capture import tracking_settings
from ..properties.declared import read_settings, write_settings
from ..rigs.bone_map import bone_map_of
from ..rigs.read import read_rig

_ON_THE_FLOOR: Final = 0.2  # of a leg: feet this near to z = 0 are taken to stand on it


@dataclass(frozen=True, eq=False)
class Placing:
    span: tuple[float, float]  # in the take's time
    start_frame: float
    fps: float
    tracking: TrackingSettings
    character_from_world: Floats  # (4, 4)

    def time_or_none(self, frame: float) -> float | None:
        """The take's time at a frame of the scene."""
        time, margin_s = self.span[0] + (frame - self.start_frame) / self.fps, 1 / self.fps
        return time if self.span[0] - margin_s / 2 < time < self.span[1] + margin_s else None


def note_bake(
    scene: Scene,
    take: Take,
    armature: Object,
    motion: Motion,
    start_frame: float,
    span: tuple[float, float],
    settings: BakeSettings,
) -> None:
    """Remember how the take was baked, so that its cloud stays with that action."""
    if not hasattr(scene, "livebody") or cloud_or_none(take) is None:
        return
    entry = _entry_or_none(scene, take) or scene.livebody.views.baked.add()
    entry.name, entry.start_s, entry.end_s = _identity(take), *span
    entry.start_frame, entry.frames_per_second = start_frame, frames_per_second(scene)
    origin = origins_of(motion.at(np.array([span[0] - take.span[0]])))[0]
    entry.character_from_world = _character_from_world(armature, motion.offsets, origin).ravel()
    is_own = settings.tracking == TrackingSource.RECORDED
    write_settings(entry.tracking, take_settings(take) if is_own else tracking_settings(scene))


def placing_of(scene: Scene, take: Take) -> Placing:
    """As the take was last baked, or else as a bake would place it now."""
    if entry := _entry_or_none(scene, take):
        return Placing(
            (entry.start_s, entry.end_s),
            entry.start_frame,
            entry.frames_per_second,
            read_settings(entry.tracking, TrackingSettings),
            np.array(entry.character_from_world).reshape(4, 4),
        )
    fps, acted_at = frames_per_second(scene), timeline_frame_or_none(scene, take)
    start = scene.frame_start if acted_at is None else round(acted_at + take.span[0] * fps)
    return Placing(take.span, start, fps, tracking_settings(scene), np.eye(4))


def _identity(take: Take) -> str:
    """It outlasts renaming and moving the file."""
    return f"{take.notes.get('recorded')!s:.32} {take.seconds:.6f}"


def _entry_or_none(scene: Scene, take: Take) -> Any:
    return scene.livebody.views.baked.get(_identity(take))


def _character_from_world(armature: Object, offsets: Floats, origin: Floats) -> Floats:
    """A bake starts the character where it stands, facing its own way, with steps to its scale."""
    rig = read_rig(armature)
    reference = infer_reference(rig, bone_map_of(armature, rig))
    figure, scale = Figure.of(rig, reference), 1.0
    spot = figure.pelvis * (1, 1, 0)
    if figure.has(joints("UpLeg", "Leg", "Foot")):
        leg = float(length(figure.segments(joints("Leg", "Foot"))).sum()) / 2
        scale = leg / float(leg_length_m(offsets))
        floor = figure.pelvis[2] - scale * rest_positions(offsets)[joints("UpLeg"), 2].mean()
        spot[2] = floor if abs(floor) > _ON_THE_FLOOR * leg else 0.0
    turn, transform = quaternions.to_matrix(reference.world_from_figure), np.eye(4)
    transform[:3, :3], transform[:3, 3] = turn * scale, turn @ (spot - origin * scale)
    return transform
