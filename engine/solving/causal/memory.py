"""What the live solver remembers of each person from one frame to the next."""

from typing import Any, TypeVar

from numpy.typing import NDArray

_Array = TypeVar("_Array", bound=NDArray[Any])
_Record = TypeVar("_Record")


class Memory:
    """Named arrays with a row for each person who is present, and records of one person each.

    While the same people stay, an array is handed back untouched. It is taken apart by slot only
    when somebody comes or goes.
    """

    def __init__(self) -> None:
        self._slots: list[int] = []
        self._kept: dict[str, Any] = {}
        self._recalled: dict[str, Any] = {}
        self._rows: dict[int, dict[str, Any]] = {}
        self._records: dict[int, dict[type, Any]] = {}
        self._present: dict[type, list[Any]] = {}

    def begin_frame(self, slots: list[int]) -> None:
        """An array that was not kept in the last frame is forgotten."""
        if slots != self._slots:
            self._take_apart()
            self._slots = slots
        elif self._kept and self._rows:
            self._rows = {slot: rows for slot, rows in self._rows.items() if slot not in slots}
        self._recalled, self._kept = self._kept, {}

    def holds(self, name: str) -> bool:
        """Whether anybody who is present has a row of that name."""
        if not self._rows:
            return name in self._recalled
        return name in self._recalled or any(name in self._rows.get(s, ()) for s in self._slots)

    def recall(self, name: str, initial: _Array) -> _Array:
        """The kept rows; `initial`'s row for whoever has none."""
        if name in self._recalled:
            return self._recalled[name]
        rows = initial.copy()
        for row, slot in enumerate(self._slots):
            if name in self._rows.get(slot, ()):
                rows[row] = self._rows[slot][name]
        return rows

    def keep(self, name: str, rows: _Array) -> _Array:
        self._kept[name] = rows
        return rows

    def record(self, slot: int, kind: type[_Record]) -> _Record:
        """That person's own, made when it is first asked for."""
        try:
            return self._records[slot][kind]
        except KeyError:
            return self._records.setdefault(slot, {}).setdefault(kind, kind())

    def records(self, kind: type[_Record]) -> list[_Record]:
        """One for each person who is present."""
        if kind not in self._present:
            self._present[kind] = [self.record(slot, kind) for slot in self._slots]
        return self._present[kind]

    def forget(self, slot: int) -> None:
        self._take_apart()
        self._rows.pop(slot, None)
        self._records.pop(slot, None)

    def _take_apart(self) -> None:
        if self._kept:
            for row, slot in enumerate(self._slots):
                self._rows[slot] = {name: rows[row] for name, rows in self._kept.items()}
        self._kept, self._present = {}, {}
