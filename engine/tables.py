"""Tables of numbers as loggers and spreadsheets save them."""

import csv
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from .arrays import Floats
from .errors import InputError, Warn

MAX_TITLE_LINES: Final = 50
MAX_LINE_LENGTH: Final = 100_000

_DELIMITERS: Final = (";", "\t", ",", "|", " ")
_BLOCK_ROWS: Final = 512
_BLANK: Final = ' \t,;|"\xa0\x1a\x00\ufeff'
_NO_VALUE: Final = frozenset(
    {"", "-", "\N{EN DASH}", "\N{EM DASH}", "?", "na", "n/a", "#n/a", "none", "null", "nil"}
    | {"-nan(ind)", "nan(ind)", "1.#qnan", "-1.#ind", "1.#inf", "-1.#inf", "∞", "-∞"}
)
_UNIT_IN_BRACKETS: Final = re.compile(r"\(.*?\)|\[.*?\]")
_COMMENT: Final = re.compile(r"//|#(?!N/A|[A-Z/0]+[!?])")  # not a spreadsheet's #REF!
_THOUSANDS: Final = re.compile(r"[-+]?[1-9]\d{0,2}([,.' ])\d{3}(\1\d{3})*(?!\1)([.,]\d+)?")


@dataclass(frozen=True)
class Table:
    file_name: str
    delimiter: str
    first_cells: list[str]  # of the row that `find_table_or_none` looked for
    lines: list[str]
    line_numbers: list[int]

    def texts(self, column: int) -> list[str]:
        if any('"' in line for line in self.lines):
            rows = (split_cells(line, self.delimiter) for line in self.lines)
        else:
            rows = (
                line.split(self.delimiter.strip(" ") or None, column + 1) for line in self.lines
            )
        return [cells[column].strip() if column < len(cells) else "" for cells in rows]

    def numbers(self, columns: Sequence[int], words: Mapping[str, float]) -> Floats:
        """(rows, columns), with NaN for empty cells. `words` may stand for numbers."""
        values = np.empty((len(self.lines), len(columns)))
        for start in range(0, len(values), _BLOCK_ROWS):
            rows = range(start, min(start + _BLOCK_ROWS, len(values)))
            try:
                values[start : rows.stop] = self._plain_block(rows, columns)
            except ValueError:
                values[start : rows.stop] = [self._any_row(row, columns, words) for row in rows]
        return values

    def _plain_block(self, rows: range, columns: Sequence[int]) -> Floats:
        lines = self.lines[rows.start : rows.stop]
        width = len(_without_empty_end(self.first_cells))
        if any(line.rstrip(self.delimiter).count(self.delimiter) != width - 1 for line in lines):
            raise ValueError("rows of another width")
        if self.delimiter != ",":
            lines = [line.replace(",", ".") for line in lines]
        return np.loadtxt(lines, delimiter=self.delimiter, usecols=columns, comments=None, ndmin=2)

    def _any_row(self, row: int, columns: Sequence[int], words: Mapping[str, float]) -> list[float]:
        cells = split_cells(self.lines[row], self.delimiter)
        place = f"{self.file_name}, line {self.line_numbers[row]}"
        if len(_without_empty_end(cells)) > len(self.first_cells) or len(cells) <= max(columns):
            raise InputError(
                f"{place} has {len(cells)} values where {len(self.first_cells)} were expected. "
                "Mend or delete that line; with decimal commas, separate values by semicolons."
            )
        values = []
        for column in columns:
            value = number_or_none(cells[column])
            value = words.get(plain_name(cells[column])) if value is None else value
            if value is None:
                raise InputError(
                    f"{place}, column {column + 1}: {cells[column]!r:.40} is not a number. "
                    "Mend or empty that cell."
                )
            values.append(value)
        return values


def find_table_or_none(
    text: str, file_name: str, is_first_row: Callable[[list[str]], bool], warn: Warn
) -> Table | None:
    """The rows from the first that `is_first_row` accepts. A header is not among `lines`."""
    head = text[: MAX_TITLE_LINES * MAX_LINE_LENGTH].split("\n", MAX_TITLE_LINES)[:MAX_TITLE_LINES]
    for index, line in enumerate(head):
        for delimiter in _DELIMITERS:
            if delimiter in line and len(line) <= MAX_LINE_LENGTH:
                cells = split_cells(line, delimiter)
                if is_first_row(cells):
                    return _table(Table(file_name, delimiter, cells, [], []), text, index, warn)
    return None


def _table(table: Table, text: str, first: int, warn: Warn) -> Table:
    lines = text.split("\n")
    is_header = number_or_none(next(filter(None, table.first_cells))) is None
    header = lines[first].strip(_BLANK) if is_header else None
    for number, line in enumerate(lines[first:], first + 1):
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(
                f"{table.file_name}, line {number} is over {MAX_LINE_LENGTH} characters long."
            )
        content = line.strip(_BLANK)
        if content and content != header and not _COMMENT.match(content):
            table.lines.append(line.strip(" \x1a\x00"))
            table.line_numbers.append(number)
    if is_header and table.lines and not re.search(r"\d", table.lines[0]):  # a row of units
        del table.lines[0], table.line_numbers[0]
    width = len(_without_empty_end(table.first_cells))
    while table.lines and _is_stub(split_cells(table.lines[-1], table.delimiter), width):
        table.lines.pop()
        warn(f"{table.file_name}: line {table.line_numbers.pop()} is cut off and was left out.")
    return table


def _is_stub(cells: list[str], width: int) -> bool:
    """Whether a row at the end of the file is a cut-off row or a footer."""
    first = next(filter(None, cells), "")
    is_footer = len(_without_empty_end(cells)) < 3 and number_or_none(first) is None
    return len(cells) < width or is_footer


def split_cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _without_empty_end(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def plain_name(cell: str) -> str:
    """A column's name with no case, spacing, punctuation or bracketed unit."""
    name = _UNIT_IN_BRACKETS.sub("", unicodedata.normalize("NFKC", cell[:200])).casefold()
    return "".join(filter(str.isalnum, name))


def number_or_none(cell: str) -> float | None:
    """NaN for a cell that says there is no value; None for one that holds something else."""
    try:
        return float(cell)
    except ValueError:
        text = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").strip("'=\" ")
    if text.casefold() in _NO_VALUE:
        return np.nan
    # One comma alone is a decimal comma, never a thousands separator.
    grouped = _THOUSANDS.fullmatch(text)
    if grouped and (grouped[2] or grouped[3] or grouped[1] in "' "):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None
