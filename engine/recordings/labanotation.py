"""The CSV of Microsoft's LabanotationSuite: ticks of 100 ns, then x, y, z, state by joint."""

from typing import Final

import numpy as np

from ..body.kinect_joints import KINECT_JOINT_COUNT
from ..errors import Warn
from ..tables import find_table_or_none, number_or_none
from .rows import Rows, bodies_from_camera

_WIDTH: Final = 1 + 4 * KINECT_JOINT_COUNT
_TICKS_PER_SECOND: Final = 1e7
_FEWEST_TICKS_TO_A_FRAME: Final = 1e5


def labanotation_rows_or_none(text: str, file_name: str, warn: Warn) -> Rows | None:
    table = find_table_or_none(text, file_name, _is_frame, warn)
    if table is None:
        return None
    first = next(index for index, cell in enumerate(table.first_cells) if cell)
    values = table.numbers(range(first, first + _WIDTH), {})
    joints = values[:, 1:].reshape(-1, KINECT_JOINT_COUNT, 4)
    bodies = bodies_from_camera(joints[..., :3], joints[..., 3])
    bodies["tracking_id"] = 1
    times = values[:, 0]
    steps = np.diff(np.unique(times[np.isfinite(times)]))
    # Any other unit is somebody's conversion, and is recognised and named later.
    if len(steps) and np.median(steps) > _FEWEST_TICKS_TO_A_FRAME:
        times = times / _TICKS_PER_SECOND
    floors = np.zeros((len(times), 4))
    return Rows(file_name, "line", np.array(table.line_numbers), times, bodies, floors)


def _is_frame(cells: list[str]) -> bool:
    """Loose, so that a flaw in the first frame is reported and not taken for a title."""
    first = next((index for index, cell in enumerate(cells) if cell), 0)
    values = [number_or_none(cell) for cell in cells[first : first + _WIDTH]]
    states = sum(value in (0, 1, 2) for value in values[4::4])
    fits = len(values) == _WIDTH and not any(cells[first + _WIDTH :])
    return fits and values[0] is not None and states > KINECT_JOINT_COUNT / 2
