"""The refiner, which sees the whole take."""

from ..arrays import Floats
from ..body.frames import Bodies
from ..body.poses import Poses
from ..progress import Progress, no_progress
from .posing import poses_from_points
from .settings import RollSettings, SmoothingSettings, SolverSettings
from .shape import BodyShape, measure_shape


def refine(
    times: Floats,
    bodies: Bodies,
    smoothing: SmoothingSettings,
    roll: RollSettings,
    solver: SolverSettings,
    shape: BodyShape | None = None,
    progress: Progress = no_progress,
    sensor: object = None,
) -> Poses:
    progress(1.0)
    offsets = (shape or measure_shape(bodies)).offsets
    return poses_from_points(bodies["positions"].astype(float), offsets)
