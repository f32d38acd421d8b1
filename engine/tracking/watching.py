"""The first half of live tracking: from a sensor frame to known people in world space."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..body.frames import Bodies, JointFrame
from .cleaning import cleaned, drop_invented_legs
from .floor.live import LiveFloor
from .identity.live import Roster
from .settings import FloorSettings


@dataclass(frozen=True, eq=False)
class Seen:
    time: float
    slots: Ints  # (people,) rising
    bodies: Bodies  # (people,) cleaned, in world space
    world_from_sensor: Floats  # (4, 4)
    changed_slots: list[int]  # these now belong to somebody else, or to nobody
    floor_jumped: bool


class Watcher:
    def __init__(self) -> None:
        self.floor = LiveFloor()
        self.roster = Roster()

    def step(self, time: float, frame: JointFrame, settings: FloorSettings) -> Seen:
        bodies, middles, is_person = cleaned(frame.bodies)
        if not is_person.all():
            bodies, middles = bodies[is_person], middles[is_person]
        placement, jumped = self.floor.step(time, frame.floor, bodies, middles, settings)
        seats, changed = self.roster.step(time, bodies, middles)
        rows = [row for _, row in seats]
        if rows != list(range(len(bodies))):
            bodies = bodies[rows]
        placement.move(bodies)
        drop_invented_legs(bodies, placement.world_from_sensor)
        slots = np.array([slot for slot, _ in seats], np.int64)
        return Seen(time, slots, bodies, placement.world_from_sensor, changed, jumped)
