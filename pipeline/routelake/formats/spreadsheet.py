"""Delimited text as spreadsheets save it: any usual separator, titles, and local numbers."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice

import numpy as np

from routelake.formats.numbers import excerpt, lines_of, number
from routelake.problem.distances import Floats
from routelake.problem.errors import InputError

SEPARATORS = ("\t", ";", "|", ",")
"""The comma comes last, since it may be a decimal mark between the others."""

MOST_TITLE_ROWS = 30

Row = tuple[int, list[str]]
"""A line number, and the cells of the row that starts there."""

_END = "\0"
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '\u2019\u00a0\u202f](?=\d{3}(?!\d))")
_MARKS = {".": ",", ",": "."}
_NUMBER_WITH = {
    mark: re.compile(rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other}]\d{{3}})+)([{mark}]\d*)?([eE][+-]?\d+)?")
    for mark, other in _MARKS.items()
}
# A mark is decimal unless 1 to 3 digits come before it and exactly 3 after, or where the other
# mark plainly groups thousands.
_SIGNS_OF = {
    mark: [
        re.compile(rf"[{mark}](?!\d{{3}}(?![\deE]))(?!\d{{3}}[.,])"),
        re.compile(rf"[{mark}](?:(?<=\d{{4}}.)|(?<!\d.)|(?<=0.)(?<!\d0.))"),
        re.compile(rf"[{other}]\d{{3}}[.,]"),
    ]
    for mark, other in _MARKS.items()
}


def rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that are not empty, with the spaces around each cell removed."""
    lines = chain(lines_of(text), [_END])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for row in reader:
            # An open quote swallows all later rows, and with them this marker.
            if row and row[-1].endswith(_END):
                if row == [_END]:
                    return
                break
            if any(cells := list(map(str.strip, row))):
                yield line, cells
            line = reader.line_num + 1
    raise InputError("this row has a quote that is never closed, or an overlong cell", line=line)


def first_rows(text: str, separator: str) -> Iterator[Row]:
    """The rows where a header may be, as far as they make sense with this separator."""
    with suppress(InputError):
        yield from islice(rows(text, separator), MOST_TITLE_ROWS + 2)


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
        present = {mark for mark in _MARKS if mark in joined}
        decimal = self._decimal_mark(joined, present) if present else None
        if "_" not in joined and (is_small or present <= {decimal}):
            plain = [cell.replace(",", ".") for cell in cells] if "," in present else cells
            with suppress(ValueError):
                return np.array(plain, dtype=float)
        pairs = zip(cells, lines, strict=True)
        return np.array([_value(cell, line, what, decimal, is_small) for cell, line in pairs])

    def _decimal_mark(self, joined: str, present: set[str]) -> str | None:
        marks = _decimal_marks(joined) or self._marks_in_context
        if not marks and present == {"."} and self._separator != ";":
            return "."
        return next(iter(marks)) if len(marks) == 1 else None

    @cached_property
    def _marks_in_context(self) -> set[str]:
        return _decimal_marks("\n".join(chain.from_iterable(self._context)))


def _decimal_marks(text: str) -> set[str]:
    return {mark for mark, signs in _SIGNS_OF.items() if any(sign.search(text) for sign in signs)}


def _value(cell: str, line: int, what: str, decimal: str | None, is_small: bool) -> float:
    if not cell:
        raise InputError(f"{what} is empty", line=line)
    cell = _SPACED_THOUSANDS.sub("", cell.replace("\u2212", "-"))
    if not (unclear := _AMBIGUOUS.fullmatch(cell)):
        decimal = next((mark for mark in _MARKS if _NUMBER_WITH[mark].fullmatch(cell)), None)
    elif is_small:
        decimal = unclear[1]
    elif decimal is None:
        cause = f"{excerpt(cell)} may have decimals or a thousands separator"
        whole = cell.replace(unclear[1], "")
        raise InputError(f"{cause}; write it as {cell}0 or as {whole}", line=line)
    if decimal is not None:
        cell = cell.replace(_MARKS[decimal], "").replace(",", ".")
    return number(cell, what, line)
