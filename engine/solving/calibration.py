"""Measuring a performer on purpose: from a held T-pose and from a range-of-motion take."""

from ..arrays import Floats
from ..body.frames import Bodies
from .shape import BodyShape, measure_shape


def shape_from_t_pose(bodies: Bodies) -> BodyShape:
    return measure_shape(bodies)


def with_range_of_motion(shape: BodyShape, _times: Floats, _bodies: Bodies) -> BodyShape:
    return shape
