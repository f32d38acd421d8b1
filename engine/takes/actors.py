"""Lasting numbers for people who arrive already solved, the same live and from a take."""

from ..body.names import MAX_PEOPLE


class ActorRoster:
    """Numbers actors in order of arrival. A seventh takes over from whoever left first."""

    def __init__(self) -> None:
        self._number_of: dict[int, int] = {}  # least recently seen first

    def numbers(self, actors: tuple[int, ...]) -> dict[int, int]:
        """Each number in use, rising, with its row in `actors`."""
        rows = {}
        for row, actor in enumerate(actors):
            number = self._number_of.pop(actor, None) or self._free_number_or_none(actors)
            if number:
                self._number_of[actor], rows[number] = number, row
        return dict(sorted(rows.items()))

    def _free_number_or_none(self, present: tuple[int, ...]) -> int | None:
        if len(self._number_of) < MAX_PEOPLE:
            return len(self._number_of) + 1
        gone = next((actor for actor in self._number_of if actor not in present), None)
        return None if gone is None else self._number_of.pop(gone)
