"""A block of a table's rows, and the numbers in its columns."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .words import may_be_thousands, number_or_none

# The value of a cell that is no number, such as a state's name, or None if it has none.
Meaning = Callable[[str], float | None]


@dataclass(frozen=True)
class Cells:
    file_name: str
    line_numbers: list[int]
    width: int
    texts: list[str]  # row after row
    thousands_mark: str

    def __len__(self) -> int:
        return len(self.line_numbers)

    def column(self, index: int) -> list[str]:
        return self.texts[index :: self.width]

    def numbers(self, columns: Sequence[int | None], meaning: Meaning | None = None) -> Floats:
        """(rows, columns), with NaN for an empty cell and for a column that is None."""
        values = np.full((len(columns), len(self)), np.nan)
        for place, column in enumerate(columns):
            if column is not None:
                values[place] = self._numbers(column, meaning)
        return values.T

    def refusal(self, row: int, column: int, wanted: str) -> InputError:
        return InputError(
            f"{self.file_name}, line {self.line_numbers[row]}, column {column + 1}: "
            f"{self.column(column)[row].strip()!r:.40} is not {wanted}. Mend or empty that cell."
        )

    def _numbers(self, column: int, meaning: Meaning | None) -> Floats:
        texts = self.column(column)
        if not self.thousands_mark:
            with suppress(ValueError):
                return np.array(texts, float)
            with suppress(ValueError):
                return np.array([text.replace(",", ".") or "nan" for text in texts], float)
        values = {}
        for text in dict.fromkeys(texts):
            value = number_or_none(text, self.thousands_mark)
            value = meaning(text) if value is None and meaning else value
            if value is None:
                raise self.refusal(texts.index(text), column, "a number")
            values[text] = value
        return np.array([values[text] for text in texts])


def thousands_mark_in(columns: list[list[str]]) -> str:
    """The comma or point that several columns use, and only ever as in 2,451; or else none.

    As a decimal mark it would also stand in some number below 1, or before two or four digits.
    """
    for mark in ",.":
        marked = [texts for texts in columns if mark in "".join(texts)]
        if len(marked) > 1 and all(
            may_be_thousands(text, mark) for texts in marked for text in texts if mark in text
        ):
            return mark
    return ""
