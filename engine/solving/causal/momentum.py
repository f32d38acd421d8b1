"""Giving the fitted body a little momentum, which takes the edge off what fitting adds."""

from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.kinect_joints import SENSOR_FPS
from ..model.fitting import Project
from ..model.sliders import agility, jitter_scale
from ..sensing.landmarks import ANKLES
from ..settings import SmoothingSettings
from .memory import Memory

_MOMENTUM_SHARE: Final = 0.1
_MOST_SHARE: Final = 0.2  # with more, the body would ring


def calm_landmarks(
    points: Floats,
    planted: Floats,
    project: Project,
    smoothing: SmoothingSettings,
    seconds: Floats,
    memory: Memory,
) -> Floats:
    """Lean towards where the body was heading. At a steady speed that adds no lag."""
    step = seconds[:, None, None]
    last = memory.recall("fitted", points)
    heading_for = last + memory.recall("fitted velocity", np.zeros(points.shape)) * step
    share = min(_MOMENTUM_SHARE * jitter_scale(smoothing) / agility(smoothing), _MOST_SHARE)
    pull = (heading_for - points) * (share / np.maximum(step * SENSOR_FPS, 1) ** 2)
    pull[:, ANKLES] *= 1 - planted[..., None]
    fitted = memory.keep("fitted", project(points + pull))
    memory.keep("fitted velocity", (fitted - last) / step)
    return fitted
