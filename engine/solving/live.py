"""The live solver, which sees only the past."""

import numpy as np

from ..arrays import Ints
from ..body.frames import Bodies
from ..body.kinect_joints import MAX_PEOPLE
from ..body.poses import Poses
from .posing import poses_from_points
from .settings import RollSettings, SmoothingSettings, SolverSettings
from .shape import BodyShape


class LiveSolver:
    def __init__(self) -> None:
        self._offsets = np.stack([BodyShape().offsets] * MAX_PEOPLE)

    def step(
        self,
        time: float,
        slots: Ints,
        bodies: Bodies,
        smoothing: SmoothingSettings,
        roll: RollSettings,
        solver: SolverSettings,
        sensor: object = None,
    ) -> Poses:
        return poses_from_points(bodies["positions"].astype(float), self._offsets[slots])

    def forget(self, slot: int) -> None:
        self.use_shape(slot, None)

    def reset_smoothing(self) -> None:
        pass

    def use_shape(self, slot: int, shape: BodyShape | None) -> None:
        self._offsets[slot] = (shape or BodyShape()).offsets
