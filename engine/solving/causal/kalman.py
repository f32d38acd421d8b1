"""A robust Kalman filter for each landmark, which loosens as the landmark speeds up."""

from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.kinect_joints import SENSOR_FPS
from ...maths.vectors import dot
from ..model.curves import clamp
from ..model.sliders import agility, jitter_scale
from ..sensing.landmarks import by_kind, own_parts
from ..settings import SmoothingSettings
from .memory import Memory

# A joint shares some of its parent's motion. What is left is its own, and is filtered alone.
_PARTS: Final = own_parts(
    by_kind(chest=0.6, head=0.7, shoulder=0.75, hip=0, elbow=0.5, knee=0.35, wrist=0.5, ankle=0.13)
)
_POINTS: Final = np.linalg.inv(_PARTS)
_JITTER_M: Final = by_kind(
    chest=0.0015,
    head=0.0021,
    shoulder=0.0031,
    hip=0.0042,
    elbow=0.0028,
    knee=0.0018,
    wrist=0.0034,
    ankle=0.0054,
)
_DOUBT_SHARE: Final = 0.02  # most of a doubtful joint's error lasts, and so is no jitter
_SHAKE_SHARE: Final = 0.076
_SHAKE_SECONDS: Final = 0.18
_MOST_SHAKE_M: Final = 0.084
# How much the velocity may change by itself in one second: at rest, and for each m/s of speed.
_DRIFT_AT_REST: Final = 0.14
_DRIFT_PER_SPEED: Final = 0.58
_DRIFT_PER_SURPRISE: Final = 21.0
_FALSE_PUSH_M: Final = 0.04  # in a real punch, the bones still fit
_FULL_SPEED_M_PER_S: Final = 1.0
_COASTING_SECONDS: Final = 0.48
_BRIEF_M_PER_S: Final = 1.2  # quick moves end sooner than slow ones
_LEAD_SECONDS: Final = 0.002  # makes up for the lag that coasting leaves
_OUTLIER_SIGMAS: Final = 9.0
_INITIAL_SPEED_M_PER_S: Final = 0.72


def filter_landmarks(
    points: Floats, doubt: Floats, smoothing: SmoothingSettings, seconds: Floats, memory: Memory
) -> Floats:
    """(people, landmarks, 3). Position and velocity have one covariance for all three axes."""
    seen, step = _PARTS @ points, seconds[:, None]
    still, none = np.zeros(points.shape), np.zeros(doubt.shape)
    scale = jitter_scale(smoothing) ** 2
    jitter = _JITTER_M**2 + _DOUBT_SHARE * doubt + _SHAKE_SHARE * _shake_m2(seen, step, memory)
    jitter *= scale / np.minimum(step * SENSOR_FPS, 1)
    velocity = memory.recall("velocity", still)
    speed = dot(velocity, velocity)
    coasting = np.exp(-step / _COASTING_SECONDS * (1 + np.minimum(speed / _BRIEF_M_PER_S**2, 2)))
    velocity = velocity * coasting[..., None]
    position = memory.recall("position", seen) + velocity * step[..., None]
    surprise = seen - position

    # Two misses in the same direction mean that the joint is really speeding up.
    earlier = memory.recall("surprise", still)
    size = dot(surprise, surprise)
    push = np.minimum(
        np.maximum(dot(surprise, earlier), 0), np.minimum(size, dot(earlier, earlier))
    )
    push /= 1 + doubt / _FALSE_PUSH_M**2
    speed /= 1 + speed / _FULL_SPEED_M_PER_S**2
    moving = _DRIFT_PER_SPEED**2 * speed + _DRIFT_PER_SURPRISE**2 * push
    drift = (_DRIFT_AT_REST**2 + agility(smoothing) ** 2 * moving) * step

    of_velocity = memory.recall("velocity variance", none + _INITIAL_SPEED_M_PER_S**2)
    of_velocity = of_velocity * coasting**2 + drift
    shared = memory.recall("shared variance", none) * coasting
    of_position = memory.recall("position variance", jitter) + step * (
        2 * shared + step * of_velocity
    )
    shared = shared + step * of_velocity

    # A heavy-tailed update: the further off a sample is, the more it is taken to be a spike.
    expected = of_position + jitter
    total = expected + jitter * size / (_OUTLIER_SIGMAS**2 * expected)
    position_gain, velocity_gain = of_position / total, shared / total
    memory.keep("position variance", of_position * (1 - position_gain))
    memory.keep("shared variance", shared * (1 - position_gain))
    memory.keep("velocity variance", of_velocity - shared * velocity_gain)
    memory.keep("surprise", surprise)
    velocity = memory.keep("velocity", velocity + velocity_gain[..., None] * surprise)
    position = memory.keep("position", position + position_gain[..., None] * surprise)
    return _POINTS @ (position + _LEAD_SECONDS * velocity)


def _shake_m2(seen: Floats, step: Floats, memory: Memory) -> Floats:
    """How much each part has zigzagged of late. Real motion does not, however quick it is."""
    velocity = (seen - memory.recall("seen", seen)) / step[..., None]
    swerve = (velocity - memory.recall("seen velocity", velocity)) * step[..., None]
    zigzag = clamp(-dot(swerve, memory.recall("swerve", swerve)), 0.0, _MOST_SHAKE_M**2)
    memory.keep("seen", seen)
    memory.keep("seen velocity", velocity)
    memory.keep("swerve", swerve)
    shake = memory.recall("shake", zigzag)
    return memory.keep("shake", shake + (shake - zigzag) * np.expm1(-step / _SHAKE_SECONDS))
