"""What the live solver remembers of each person from one frame to the next."""

from collections.abc import Collection
from typing import Any, TypeVar

from numpy.typing import NDArray

_Array = TypeVar("_Array", bound=NDArray[Any])


class Memory:
    """Named arrays with one row for each person who is present.

    While the same people stay, an array is handed back untouched. It is taken apart by slot only
    when somebody comes or goes.
    """

    def __init__(self) -> None:
        self._slots: list[int] = []
        self._kept: dict[str, Any] = {}
        self._recalled: dict[str, Any] = {}
        self._by_slot: dict[int, dict[str, Any]] = {}

    def begin_frame(self, slots: list[int]) -> None:
        """What was not kept in the last frame is forgotten."""
        if slots != self._slots:
            self._take_apart()
            self._slots = slots
        elif self._kept:
            self._by_slot = {s: rows for s, rows in self._by_slot.items() if s not in slots}
        self._recalled, self._kept = self._kept, {}

    def recall(self, name: str, initial: _Array) -> _Array:
        """The kept rows; `initial`'s row for whoever has none."""
        if name in self._recalled:
            return self._recalled[name]
        rows = initial.copy()
        for row, slot in enumerate(self._slots):
            rows[row] = self._by_slot.get(slot, {}).get(name, initial[row])
        return rows

    def keep(self, name: str, rows: _Array) -> _Array:
        self._kept[name] = rows
        return rows

    def forget(self, slot: int, but: Collection[str] = ()) -> None:
        self._take_apart()
        rows = self._by_slot.get(slot, {})
        self._by_slot[slot] = {name: row for name, row in rows.items() if name in but}

    def _take_apart(self) -> None:
        if self._kept:
            for row, slot in enumerate(self._slots):
                self._by_slot[slot] = {name: rows[row] for name, rows in self._kept.items()}
        self._kept = {}
