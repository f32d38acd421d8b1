"""The first half of live tracking: from a sensor frame to known people in world space."""

from typing import NamedTuple

from ..arrays import all_of
from ..body.frames import Bodies, JointFrame
from .cleaning import cleaned
from .floor.live import LiveFloor
from .floor.placement import Placement
from .identity.live import Roster
from .settings import FloorSettings


class Seen(NamedTuple):
    time: float
    slots: list[int]  # rising
    bodies: Bodies  # (people,) cleaned, in world space
    placement: Placement
    changed_slots: list[int]  # these now belong to somebody else, or to nobody
    floor_jumped: bool


class Watcher:
    def __init__(self) -> None:
        self.floor = LiveFloor()
        self.roster = Roster()

    def step(self, time: float, frame: JointFrame, settings: FloorSettings) -> Seen:
        bodies, middles, is_person = cleaned(frame.bodies)
        if not all_of(is_person):
            bodies, middles = bodies.compress(is_person), middles[is_person]
        placement, jumped = self.floor.step(time, frame.floor, bodies, middles, settings)
        seats, changed = self.roster.step(time, bodies, middles)
        rows = [row for _, row in seats]
        if rows != list(range(len(bodies))):
            bodies = bodies.take(rows)
        placement.move(bodies)
        return Seen(time, [slot for slot, _ in seats], bodies, placement, changed, jumped)
