"""People as Axis frames."""

import numpy as np

from ...arrays import Floats
from ...body.people import People
from ...body.skeleton import leg_length_m
from ...maths.vectors import length
from ..settings import AxisSkeleton, OutputSettings
from ..spaces import CENTIMETRES_PER_METRE, y_up_degrees, y_up_from_world
from .frames import ActorFrame, pack_frame
from .skeletons import axis_skeleton, template_offsets_m


class NeuronEncoder:
    def __init__(self, output: OutputSettings) -> None:
        kind = AxisSkeleton.STUDIO if output.skeleton is AxisSkeleton.AUTOMATIC else output.skeleton
        self._output = output
        self._skeleton = axis_skeleton(kind)
        self._name_prefix = "chr" if kind is AxisSkeleton.STUDIO else "Char"
        self._template_leg_m = length(template_offsets_m(kind)[self._skeleton.leg_bones]).sum() / 2
        self._frame_index = 0

    def packets(self, people: People) -> list[bytes]:
        """One frame for each person."""
        if not len(people):
            return []
        local = self._skeleton.in_parents(people.poses)
        positions = y_up_from_world(local.positions) * CENTIMETRES_PER_METRE
        degrees = y_up_degrees(local.rotations, self._output.order.upper())
        if self._output.displacement:
            rows = np.concatenate([positions, degrees], axis=-1)
        else:
            # The receiver uses the template's legs, which must still reach the floor.
            scale = self._template_leg_m / leg_length_m(people.poses.offsets)
            rows = np.concatenate([positions[:, :1] * scale[:, None, None], degrees], axis=1)
        self._frame_index += 1
        return [
            pack_frame(self._frame(number - 1, name, values.ravel()), self._output.format)
            for number, name, values in zip(people.numbers, people.names, rows, strict=True)
        ]

    def _frame(self, actor: int, name: str, values: Floats) -> ActorFrame:
        name = name or f"{self._name_prefix}{actor:02}"
        return ActorFrame(actor, name, values, self._frame_index)
