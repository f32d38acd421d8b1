"""The floor with hindsight: one for the take, or one for each place that the sensor stood in."""

import math
from itertools import pairwise
from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.frames import Bodies, JointRecording, joined_bodies
from ..cleaning import cleaned_recording
from ..settings import FloorMode, FloorSettings
from .fit import fit_floor_or_none
from .placement import Placement
from .planes import aligned_to, is_whole, placement_of

_BLOCK_FRAMES: Final = 30
_LASTING_BLOCKS: Final = 2
_MOVED_TILT: Final = math.radians(2.0)
_MOVED_HEIGHT_M: Final = 0.06
_MAX_ROWS: Final = 6000  # more add nothing to a fit


def aligned_to_recording(
    recording: JointRecording, settings: FloorSettings, offered: Floats | None = None
) -> FloorSettings:
    return _levelled(cleaned_recording(recording)[0], settings, offered)


def _levelled(
    recording: JointRecording, settings: FloorSettings, offered: Floats | None = None
) -> FloorSettings:
    """The manual settings that level a cleaned recording; unchanged if it shows no floor."""
    planes = offered[None] if offered is not None and is_whole(offered) else recording.floors
    bodies = recording.bodies
    rows = np.linspace(0, len(bodies) - 1, min(len(bodies), _MAX_ROWS)).astype(np.int64)
    found = fit_floor_or_none(planes, bodies.take(rows))
    return settings if found is None else aligned_to(found.plane, settings)


def in_world(
    recording: JointRecording, settings: FloorSettings, offered: Floats | None = None
) -> tuple[Bodies, list[Floats]]:
    """A cleaned recording's bodies in world space, and each row's (4, 4) world from sensor."""
    bodies, placements = joined_bodies([recording.bodies]), []
    is_manual = settings.mode is FloorMode.MANUAL
    moves = [] if is_manual or offered is not None else _frames_where_sensor_moved(recording.floors)
    for first, end in pairwise([0, *moves, len(recording)]):
        rows = slice(*np.searchsorted(recording.frame_of_row, (first, end)))
        part = JointRecording(
            recording.times[first:end],
            recording.floors[first:end],
            bodies[rows],
            recording.frame_of_row[rows] - first,
        )
        levelled = settings if is_manual else _levelled(part, settings, offered)
        world_from_sensor = placement_of(levelled)
        Placement(world_from_sensor).move(part.bodies)
        placements += [world_from_sensor] * len(part.bodies)
    return bodies, placements


def _frames_where_sensor_moved(planes: Floats) -> list[int]:
    """Where the sensor's plane changes for good, as when the tripod is knocked."""
    frames = np.flatnonzero(is_whole(planes))
    count = len(frames) // _BLOCK_FRAMES
    if count <= _LASTING_BLOCKS:
        return []
    scaled = planes[frames] / (_MOVED_TILT, _MOVED_TILT, _MOVED_TILT, _MOVED_HEIGHT_M)
    blocks = np.median(scaled[: count * _BLOCK_FRAMES].reshape(count, _BLOCK_FRAMES, 4), axis=1)
    moves: list[int] = []
    held = blocks[0]
    for block in range(1, count - _LASTING_BLOCKS + 1):
        coming = blocks[block : block + _LASTING_BLOCKS]
        if np.abs(coming - held).max(axis=1).min() > 1 and np.ptp(coming, axis=0).max() < 1:
            first = (block - 1) * _BLOCK_FRAMES
            near = scaled[first : first + 2 * _BLOCK_FRAMES]
            before = np.abs(near - held).max(axis=1) < np.abs(near - coming[-1]).max(axis=1)
            moves.append(int(frames[first + before.sum()]))
            held = coming[-1]
    return sorted(set(moves))
