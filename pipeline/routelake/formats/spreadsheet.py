"""Delimited text as spreadsheets save it: any usual separator, titles, and local numbers."""

import csv
import re
from collections.abc import Iterator, Sequence

import numpy as np

from routelake.formats.numbers import excerpt, number
from routelake.problem.distances import Floats
from routelake.problem.errors import InputError

SEPARATORS = (",", ";", "\t", "|")

Row = tuple[int, list[str]]
"""A line number, and the cells of the row that starts there."""

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '\u2019\u00a0\u202f](?=\d{3}(?!\d))")
_WITH_DECIMAL_MARK = {
    ".": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?([eE][+-]?\d+)?"),
    ",": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][+-]?\d+)?"),
}


def rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that are not empty, with the spaces around each cell removed."""
    lines = (line[0] for line in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if any(cells := list(map(str.strip, row))):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"this row cannot be read, perhaps for an open quote: {error}", line=line
        ) from None


class Numbers:
    """Reads cells as numbers, with a decimal point or a decimal comma.

    "1,234" and "1.234" mean what the other numbers show: first those read with them, then those
    in `context`. With no such sign, a point is decimal unless semicolons separate the cells.
    """

    def __init__(self, separator: str, context: Sequence[Sequence[str]]) -> None:
        self._separator = separator
        self._context = context

    def read(
        self, cells: Sequence[str], lines: Sequence[int], what: str, *, is_small: bool = False
    ) -> Floats:
        """`is_small` says that no value reaches a thousand, as with degrees."""
        joined = "\n".join(cells)
        if "_" not in joined and (self._separator != ";" or "." not in joined):
            try:
                return np.array(cells, dtype=float)
            except ValueError:
                pass
        values = np.empty(len(cells))
        mark: str | None = None
        for position, (cell, line) in enumerate(zip(map(_tidy, cells), lines, strict=True)):
            if not cell:
                raise InputError(f"{what} is empty", line=line)
            if unclear := _AMBIGUOUS.fullmatch(cell):
                own = unclear[1] if is_small else (mark := mark or self._mark(cells, cell, line))
            else:
                own = _mark_of(cell)
            if own is not None:
                cell = cell.replace("," if own == "." else ".", "").replace(",", ".")
            values[position] = number(cell, what, line)
        return values

    def _mark(self, cells: Sequence[str], cell: str, line: int) -> str:
        marks = _marks_in(cells) or set().union(*map(_marks_in, self._context))
        if len(marks) == 1:
            return marks.pop()
        if not marks and "." in cell and self._separator != ";":
            return "."
        whole = re.sub("[.,]", "", cell)
        raise InputError(
            f"{excerpt(cell)} may have decimals or a thousands separator; "
            f"write it as {cell}0 or as {whole}",
            line=line,
        )


def _tidy(cell: str) -> str:
    return _SPACED_THOUSANDS.sub("", cell.replace("\u2212", "-"))


def _mark_of(cell: str) -> str | None:
    """The decimal mark with which a cell is a number, if there is exactly one."""
    marks = [mark for mark, pattern in _WITH_DECIMAL_MARK.items() if pattern.fullmatch(cell)]
    return marks[0] if len(marks) == 1 else None


def _marks_in(cells: Sequence[str]) -> set[str]:
    return {mark for cell in set(cells) if (mark := _mark_of(_tidy(cell)))}
