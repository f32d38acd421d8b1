"""The CSV of Microsoft's LabanotationSuite: ticks of 100 ns, then x, y, z, state by joint."""

from typing import Final

from ..body.kinect_joints import KINECT_JOINT_COUNT
from ..errors import Warn
from ..text.file import TextFile
from ..text.tables import find_table_or_none
from ..text.words import number_or_none
from .rows import Log, joined, rows_from_cells

_WIDTH: Final = 1 + 4 * KINECT_JOINT_COUNT


def labanotation_log_or_none(file: TextFile, warn: Warn) -> Log | None:
    table = find_table_or_none(file, _is_frame)
    if table is None:
        return None
    time = _first_filled(table.first_cells)
    columns = range(time, time + _WIDTH)
    states = columns[4::4]
    positions = [column for column in columns[1:] if column not in states]
    blocks = [rows_from_cells(b, time, positions, states) for b in table.blocks(columns, warn)]
    return Log(file.name, "line", joined(blocks), "ticks of 100 ns")


def _is_frame(cells: list[str]) -> bool:
    """Loose, so that a flaw in the first frame is reported and not taken for a title."""
    cells = cells[_first_filled(cells) :]
    states = sum(number_or_none(cell) in (0, 1, 2) for cell in cells[4:_WIDTH:4])
    fits = len(cells) >= _WIDTH and not any(cells[_WIDTH:])
    return fits and states > KINECT_JOINT_COUNT / 2 and number_or_none(cells[0]) is not None


def _first_filled(cells: list[str]) -> int:
    return next((index for index, cell in enumerate(cells) if cell), 0)
