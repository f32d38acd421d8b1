"""The path of each landmark: a jerk smoother that learns where the spikes and the snaps are."""

from typing import Final

import numpy as np

from ...arrays import Bools, Floats
from ...maths.vectors import dot
from ...progress import Progress
from ..model.landmarks import by_kind
from ..model.noise import PARTS, POINTS
from ..model.sliders import agility, jitter_scale
from ..settings import SmoothingSettings
from .smoother import Smoother

_ROUNDS: Final = 4
# The time scale below which a joint's wiggles are taken for noise, at middling speed.
_CALM_SECONDS: Final = by_kind(
    chest=0.06, head=0.06, shoulder=0.065, hip=0.06, elbow=0.06, knee=0.06, wrist=0.055, ankle=0.05
)
_FIRST_ROUND_SHARE: Final = 0.7
_HALF_WEIGHT_DOUBT_M: Final = 0.025
_SPIKE_M: Final = 0.02
_SPIKE_M_PER_ACCELERATION: Final = 0.001
_SNAP_M_PER_S2: Final = 4.0
_SNAP_SECONDS: Final = 0.06
_RESTING_M_PER_S: Final = 0.05
_RESTING_SECONDS: Final = 0.12
_TENSION_SECONDS: Final = 0.005  # keeps the curve from swinging wide across a gap
_BRIDGED_WEIGHT: Final = 0.01


def smooth_landmarks(
    points: Floats,
    doubt: Floats,
    bridged: Bools,
    smoothing: SmoothingSettings,
    smoother: Smoother,
    progress: Progress,
) -> Floats:
    """(frames, landmarks, 3)."""
    seen = PARTS @ points
    trust = np.where(bridged, _BRIDGED_WEIGHT, 1 / (1 + doubt / _HALF_WEIGHT_DOUBT_M**2))
    trust /= jitter_scale(smoothing) ** 2
    calm = _CALM_SECONDS**6
    path = smoother.smooth(seen, trust, {1: _TENSION_SECONDS**2, 3: calm * _FIRST_ROUND_SHARE**6})
    for done in range(1, _ROUNDS):
        progress(done / _ROUNDS)
        velocity = smoother.rate_of(path)
        acceleration = smoother.rate_of(velocity)
        squares = np.stack([dot(velocity, velocity), dot(acceleration, acceleration)])
        speed, snap = smoother.blur(squares.swapaxes(0, 1), _SNAP_SECONDS).swapaxes(0, 1)
        snap = snap * agility(smoothing) ** 2
        miss = seen - path
        spike = dot(miss, miss) / (_SPIKE_M**2 + _SPIKE_M_PER_ACCELERATION**2 * snap)
        stiffness = {
            1: _TENSION_SECONDS**2 + _RESTING_SECONDS**2 / (1 + speed / _RESTING_M_PER_S**2),
            3: calm / (1 + snap / _SNAP_M_PER_S2**2),
        }
        path = smoother.smooth(seen, trust / (1 + spike), stiffness)
    return POINTS @ path
