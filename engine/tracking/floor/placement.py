"""Moving bodies from sensor space to world space."""

import math
from typing import Final

import numpy as np

from ...arrays import Floats, any_of
from ...body.frames import Bodies
from ...body.kinect_joints import JointState, kinect_joints
from ...maths import quaternions
from ..cleaning import drop_legs

_OFF_THE_FLOOR_M: Final = 0.25
_FAR_BELOW_THE_VIEW: Final = math.radians(42.0)
# In sensor space, the normal of the plane under which no foot can be seen.
_OUT_OF_VIEW: Final = -np.array([0.0, math.sin(_FAR_BELOW_THE_VIEW), math.cos(_FAR_BELOW_THE_VIEW)])
_ANKLES: Final = kinect_joints("Ankle")
_CHEST: Final = kinect_joints("SpineShoulder").item()


class Placement:
    def __init__(self, world_from_sensor: Floats) -> None:
        self.world_from_sensor = world_from_sensor
        rotation, self.position = world_from_sensor[:3, :3], world_from_sensor[:3, 3].copy()
        self._turn_points = rotation.T.copy()
        self._turn_quaternions = quaternions.multiply(quaternions.from_matrix(rotation), np.eye(4))
        out_of_view = rotation @ _OUT_OF_VIEW
        self._towards_sensor = out_of_view * (1.0, 1.0, 0.0)
        self._closest = float(out_of_view @ self.position)

    def move(self, bodies: Bodies) -> None:
        """Cleaned bodies, in place. Absent rotations stay all zeros, and invented legs go."""
        positions = bodies["positions"].astype(np.float64) @ self._turn_points
        positions += self.position
        bodies["positions"] = positions
        bodies["orientations"] = bodies["orientations"].astype(np.float64) @ self._turn_quaternions
        bodies["head_rotation"] = (
            bodies["head_rotation"].astype(np.float64).dot(self._turn_quaternions)
        )
        # Close up, the sensor guesses at legs, or folds them into its view and calls them tracked.
        if any_of(is_close := positions[:, _CHEST].dot(self._towards_sensor) > self._closest):
            are_tracked = bodies["states"].take(_ANKLES, 1) == JointState.TRACKED.value
            are_planted = are_tracked & (positions[..., 2].take(_ANKLES, 1) < _OFF_THE_FLOOR_M)
            drop_legs(bodies, is_close & ~are_planted.any(axis=1))
