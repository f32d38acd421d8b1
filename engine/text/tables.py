"""Tables as loggers and spreadsheets save them, read a block of rows at a time."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Final

from ..errors import InputError, Warn
from .cells import Cells, thousands_mark_in
from .file import Line, TextFile
from .words import NUMBERS_TO_COMPARE, clock_seconds_or_none, is_cut_number, number_or_none

MAX_TITLE_LINES: Final = 100
MAX_COLUMNS: Final = 2000

_DELIMITERS: Final = (";", "\t", ",", "|", " ")
_BLOCK_ROWS: Final = 512
_BLOCK_CHARACTERS: Final = 2_000_000
_BLANK: Final = ' \t\n,;|"'
_COMMENT: Final = re.compile(r"//|#(?!N/A|[A-Z/0]+[!?])")  # not a spreadsheet's #REF!
_DIGIT: Final = re.compile(r"\d")
_ONE_QUOTED_CELL: Final = re.compile(r'"((?:[^"]|"")*+)"')
_MAX_LINES_IN_A_CELL: Final = 20
_MAX_FOOTER_LINES: Final = 20
_MAX_TOTALS_OF_A_KIND: Final = 6  # one for each person
_TOTALS: Final = re.compile(r"(grand |sub)?totals?:?|(sum|average|mean):?", re.IGNORECASE)

_Label = tuple[int, str]  # a row's first filled cell, and before it its column


@dataclass(frozen=True)
class Table:
    file: TextFile
    delimiter: str
    first_cells: list[str]  # of the row that `find_table_or_none` looked for
    first_line: Line

    def blocks(self, columns: Sequence[int], warn: Warn, brief: int = 0) -> Iterator[Cells]:
        """The rows, less a header and a footer.

        Each row reaches all of `columns`, or else has at most `brief` cells; the rest are empty.
        """
        thousands_mark, width = None, len(self.first_cells)
        for lines in _in_blocks(self._without_loose_end(self._rows(warn), warn)):
            texts = self._cells_of_even_rows_or_none(lines, thousands_mark != "") or [
                cell for line in lines for cell in self._cells(line, max(columns) + 1, brief)
            ]
            if thousands_mark is None:
                thousands_mark = thousands_mark_in([texts[column::width] for column in columns])
            numbers = [number for number, _ in lines]
            yield Cells(self.file.name, numbers, width, texts, thousands_mark)

    def _rows(self, warn: Warn) -> Iterator[Line]:
        """Without comments, empty rows, the header wherever it repeats, and a row of units."""
        _, first_text = self.first_line
        has_header = not _is_value(next(filter(None, self.first_cells)))
        header, may_be_units = first_text.strip(_BLANK) if has_header else "", has_header
        labels = self._labels_with_a_hash(warn)
        for number, text in self._with_cells_rejoined(self._lines_from_first()):
            content = text.strip(_BLANK)
            if content not in ("", header):
                if _COMMENT.match(content) and self._label(text) not in labels:
                    continue
                if may_be_units and not _DIGIT.search(content):
                    continue
                may_be_units = False
                yield number, text

    def _labels_with_a_hash(self, warn: Warn) -> set[_Label]:
        """The first cells, such as #1, that begin rows of values and not comments.

        Such a row was commented out if other rows begin as it would without its hash.
        Beside rows with no hash, either reading is a guess.
        """
        first_lines: dict[_Label, int] = {}
        for number, text in self._lines_from_first():
            if "#" in text and _COMMENT.match(text.lstrip(_BLANK)):
                label = self._label(text)
                if label[1].startswith("#") and label not in first_lines and self._has_values(text):
                    first_lines[label] = number
        if not first_lines:
            return set()
        used: set[_Label] = set()
        for _, text in self._lines_from_first():
            if (kind := _kind(*self._label(text))) not in used and self._has_values(text):
                used.add(kind)
        commented_out = [(at, cell) for at, cell in first_lines if _kind(at, cell[1:]) in used]
        if commented_out:
            warn(
                f"{self.file.name}: line {first_lines[commented_out[0]]} is commented out with #. "
                "Such rows were left out."
            )
        labels = first_lines.keys() - commented_out
        if labels and not all(_COMMENT.match(cell) for _, cell in used):
            first = min(labels, key=first_lines.__getitem__)
            warn(
                f"{self.file.name}: line {first_lines[first]} begins with {first[1]!r:.40}, which "
                "was read as a label. If such rows are commented out, delete them."
            )
        return labels

    def _lines_from_first(self) -> Iterator[Line]:
        return (line for line in self.file.lines() if line[0] >= self.first_line[0])

    def _label(self, text: str) -> _Label:
        return next(((at, cell) for at, cell in enumerate(self._split(text)) if cell), (0, ""))

    def _has_values(self, text: str) -> bool:
        """More than a comment would mention."""
        values = filter(_is_value, filter(_DIGIT.search, self._split(text)))
        return any(islice(values, len(self.first_cells) // 4 + 1, None))

    def _with_cells_rejoined(self, lines: Iterator[Line]) -> Iterator[Line]:
        """A quoted cell, such as a note, may hold line breaks. A stray quote joins no rows."""
        whole = len(self.first_cells) - 1
        number, row = 0, ""
        for next_number, text in lines:
            if (
                '"' in row
                and row.count('"') % 2
                and next_number - number < _MAX_LINES_IN_A_CELL
                and min(row.count(self.delimiter), text.count(self.delimiter)) < whole
            ):
                row = f"{row.rstrip()} {text}"
            else:
                yield number, row
                number, row = next_number, text
        yield number, row

    def _without_loose_end(self, rows: Iterator[Line], warn: Warn) -> Iterator[Line]:
        last: list[Line] = []
        for row in rows:
            last.append(row)
            if len(last) > _MAX_FOOTER_LINES + NUMBERS_TO_COMPARE:
                yield last.pop(0)
        left_out = 0
        while last and self._is_loose(last):
            left_out = last.pop()[0]
        if left_out:
            warn(f"{self.file.name}: line {left_out} is cut off or is no frame, and was left out.")
        yield from last

    def _is_loose(self, rows: list[Line]) -> bool:
        """Whether the last of `rows` is cut off or a footer."""
        *earlier, cells = (self._split(text) for _, text in rows[-1 - NUMBERS_TO_COMPARE :])
        width = len(_without_empty_end(self.first_cells))
        filled = _without_empty_end(cells)
        if len(cells) < width and not (earlier and len(cells) == len(earlier[-1]) > width / 2):
            return True
        if not any(map(_is_value, filled[:1] if len(filled) < 4 else filled)):
            return True
        if self._ends_in_totals(rows):
            return True
        ends = [row[-1] for row in earlier if len(row) == len(cells)]
        return not rows[-1][1].endswith("\n") and is_cut_number(cells[-1], ends)

    def _ends_in_totals(self, rows: list[Line]) -> bool:
        """Frames may be labelled "mean" too. A footer's word begins few rows, all below them."""
        label = self._label(rows[-1][1])
        if not _TOTALS.fullmatch(label[1]):
            return False
        alike = (
            number
            for number, text in islice(self._lines_from_first(), 1, None)
            if label[1] in text and self._label(text) == label
        )
        numbers = list(islice(alike, _MAX_TOTALS_OF_A_KIND + 1))
        first = min(numbers, default=rows[-1][0])
        below = (text for number, text in rows if number > first and self._has_values(text))
        return (
            len(numbers) <= _MAX_TOTALS_OF_A_KIND
            and first > rows[0][0]
            and all(_TOTALS.fullmatch(self._label(text)[1]) for text in below)
        )

    def _cells_of_even_rows_or_none(self, lines: list[Line], keep_marks: bool) -> list[str] | None:
        """The quick way, for rows as a program writes them."""
        delimiter, gaps = self.delimiter, len(self.first_cells) - 1
        if delimiter == " " or any(text.count(delimiter) != gaps for _, text in lines):
            return None
        joined = delimiter.join([_bare(text, delimiter) for _, text in lines])
        if delimiter != "," and not keep_marks and "." not in joined:
            joined = joined.replace(",", ".")
        cells = joined.split(delimiter)
        return cells if '"' not in joined and len(cells) == len(lines) * (gaps + 1) else None

    def _cells(self, line: Line, needed: int, brief: int) -> list[str]:
        cells, width = self._split(line[1]), len(self.first_cells)
        if any(cells[width:]) or brief < len(cells) < needed:
            raise InputError(
                f"{self.file.name}, line {line[0]} has {len(cells)} values where {width} were "
                "expected. Mend or delete that line; with decimal commas, separate values by "
                "semicolons."
            )
        return cells[:width] + [""] * (width - len(cells))

    def _split(self, text: str) -> list[str]:
        return _split(text, self.delimiter)


def find_table_or_none(file: TextFile, is_first_row: Callable[[list[str]], bool]) -> Table | None:
    """The table that begins with the first row which `is_first_row` accepts."""
    for line in islice(file.lines(), MAX_TITLE_LINES + 1):
        for delimiter in _DELIMITERS:
            cells = _split(line[1], delimiter) if delimiter in line[1] else []
            if is_first_row(cells[:MAX_COLUMNS]):
                if len(cells) > MAX_COLUMNS:
                    raise InputError(
                        f"{file.name} has more than the limit of {MAX_COLUMNS:,} columns. Delete "
                        "those that are no joints, and give each frame a line of its own."
                    )
                return Table(file, delimiter, cells, line)
    return None


def _in_blocks(rows: Iterable[Line]) -> Iterator[list[Line]]:
    block: list[Line] = []
    size = 0
    for row in rows:
        block.append(row)
        size += len(row[1])
        if len(block) == _BLOCK_ROWS or size > _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block


def _split(text: str, delimiter: str) -> list[str]:
    text = _bare(text, delimiter)
    # A spreadsheet that expects another delimiter takes each line for one cell, and quotes it.
    if whole := _ONE_QUOTED_CELL.fullmatch(text):
        text = whole[1].replace('""', '"')
    try:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        cells = text.split(delimiter)
    return list(map(str.strip, cells))


def _bare(text: str, delimiter: str) -> str:
    """Without the empty cells that such a spreadsheet adds."""
    return text.lstrip(" ").rstrip("\t,;".replace(delimiter, "") + " \n")


def _without_empty_end(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _is_value(cell: str) -> bool:
    return number_or_none(cell) is not None or clock_seconds_or_none(cell) is not None


def _kind(column: int, cell: str) -> _Label:
    """All numbers and times are of one kind, since each row may have its own."""
    return column, "" if _DIGIT.search(cell) and _is_value(cell) else cell.strip(_BLANK)
