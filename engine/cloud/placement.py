"""Where a take's cloud lies: on the floor that its motion is solved on."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..body.frames import JointRecording, blank_bodies
from ..errors import InputError
from ..takes.take import Take
from ..tracking.cleaning import cleaned_recording
from ..tracking.floor.fit import fit_floor_or_none
from ..tracking.floor.planes import aligned_to, placement_of
from ..tracking.floor.whole_take import in_world
from ..tracking.hints import Hints
from ..tracking.settings import FloorMode, FloorSettings, TrackingSettings


@dataclass(frozen=True, eq=False)
class SensorPath:
    """The sensor stands still, unless it was knocked during the take."""

    times: Floats  # (places,) from when each place holds
    places: Floats  # (places, 4, 4) world from sensor; a reflection if the motion is mirrored

    def world_from_sensor(self, time: float) -> Floats:
        return self.places[max(int(np.searchsorted(self.times, time, "right")) - 1, 0)]


def sensor_path(take: Take, settings: TrackingSettings) -> SensorPath:
    joints = JointRecording.of([]) if take.joints is None else take.joints
    offered = Hints.from_notes(take.notes).floor
    try:
        recording, _ = cleaned_recording(joints)
    except InputError:  # nobody is in view, but the room is
        planes = joints.floors if offered is None else offered[None]
        times, places = np.zeros(1), _place_in_an_empty_room(planes, settings.floor)[None]
    else:
        places = np.array(in_world(recording, settings.floor, offered)[1])
        moved = np.append(True, np.diff(places, axis=0).any(axis=(1, 2)))
        times, places = recording.times[recording.frame_of_row[moved]], places[moved]
    return SensorPath(times, reflection_of(settings) @ places)


def reflection_of(settings: TrackingSettings) -> Floats:
    """(4, 4): what the Mirror setting does to the world."""
    reflection = np.eye(4)
    if settings.mirror:
        turn = settings.floor.rotation[2]
        across = np.array([np.cos(turn), np.sin(turn), 0.0])
        reflection[:3, :3] -= 2 * np.outer(across, across)
        reflection[:3, 3] = 2 * (across @ settings.floor.position) * across
    return reflection


def _place_in_an_empty_room(planes: Floats, settings: FloorSettings) -> Floats:
    found = fit_floor_or_none(planes, blank_bodies(0))
    if found is None or settings.mode is FloorMode.MANUAL:
        return placement_of(settings)
    return placement_of(aligned_to(found.plane, settings))
