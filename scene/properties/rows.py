"""The selected row of a stored list. Undo, a script or a linked file may leave it out of range."""

from typing import Any


def row_or_none(rows: Any, index: int) -> Any | None:
    return rows[index] if 0 <= index < len(rows) else None


def nearest_index(rows: Any, index: int) -> int:
    return max(min(index, len(rows) - 1), 0)


def remove_row(rows: Any, index: int) -> int:
    """Remove that row if there is one, and return the index to select next."""
    if row_or_none(rows, index) is not None:
        rows.remove(index)
    return nearest_index(rows, index)
