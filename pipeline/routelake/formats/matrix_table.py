"""Read the distance matrix that goes with a table of stops. Rows are "from", columns are "to"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice

import numpy as np

from routelake.formats import spreadsheet
from routelake.formats.ids import IdIndex
from routelake.formats.limits import check_node_count
from routelake.formats.numbers import Block, excerpt, spell
from routelake.formats.spreadsheet import Row
from routelake.formats.text import PathLike, blaming, read_text
from routelake.formats.validation import allowed_range, first_outside
from routelake.problem.distances import Floats
from routelake.problem.errors import InputError

_SAMPLE_ROWS = 30
_NUMERAL = re.compile(r"[\d.]+(,\d+)?")

Distances = Iterator[tuple[int, int, list[str]]]
"""For each stop: its line, its number, and the cells of its distances in the order of the stops."""


def read_matrix(path: PathLike, ids: Sequence[str] | None, size: int) -> Floats:
    """A square table: bare numbers in the order of the stops, or labelled with their ids.

    Labels are joined on the ids, so their order is free, and other stops may appear too.
    The diagonal is not read.
    """
    check_node_count(size, as_matrix=True)
    text = read_text(path)
    names = [str(row + 1) for row in range(size)] if ids is None else ids
    with blaming(path):
        separator = _separator(text, size)
        sample = [cells for *_, cells in islice(_distances(text, separator, names), _SAMPLE_ROWS)]
        numbers = spreadsheet.Numbers(separator, sample)
        matrix = np.empty((size, size))
        unseen = set(range(size))
        for line, tail, cells in _distances(text, separator, names):
            if tail not in unseen:
                raise InputError(f"a second row for {excerpt(names[tail])}", line=line)
            unseen.remove(tail)
            cells[tail] = "0"
            row = matrix[tail] = numbers.read(cells, [line] * size, "a distance")
            if (fault := first_outside(row, 0)) is not None:
                cause = f"the distance to {excerpt(names[fault[0]])} is {spell(row[fault])}"
                raise InputError(f"{cause}; {allowed_range(0)}", line=line)
        if unseen:
            cause = f"the matrix has rows for {size - len(unseen)} of the {size} stops"
            raise InputError(f"{cause}; none starts with {excerpt(names[min(unseen)])}")
        return matrix


def _below_titles(rows: Iterable[Row], size: int) -> Iterator[Row]:
    return dropwhile(lambda row: sum(map(bool, row[1])) < max(2, size - 1), rows)


def _rows(text: str, separator: str, size: int) -> Iterator[Row]:
    rows = Block(text, 1).rows() if separator == " " else spreadsheet.rows(text, separator)
    return _below_titles(rows, size)


def _separator(text: str, size: int) -> str:
    def first_two(rows: Iterable[Row]) -> list[list[str]]:
        return [cells for _, cells in islice(_below_titles(rows, size), 2)]

    spaced = first_two(islice(Block(text, 1).rows(), spreadsheet.MOST_TITLE_ROWS + 2))
    # Between spaces, a comma inside a number is a decimal mark.
    words = spaced[1] if len(spaced) == 2 else []
    has_only_numbers = len(words) >= size and all(map(_NUMERAL.fullmatch, words[1:]))
    for separator in spreadsheet.SEPARATORS:
        is_possible = separator in text and not (separator == "," and has_only_numbers)
        if is_possible and len(first_two(spreadsheet.first_rows(text, separator))) == 2:
            return separator
    if len(spaced) < 2:
        raise InputError(f"no rows with a distance to each of the {size} stops")
    return " "


def _distances(text: str, separator: str, names: Sequence[str]) -> Distances:
    size, index = len(names), IdIndex(names)
    rows = _rows(text, separator, size)
    first, second = next(rows), next(rows)
    has_row_labels = max(_width(first[1]), _width(second[1])) > size
    # Ids such as 0, 1, 2 look like distances, so only the count of rows tells them apart.
    if has_row_labels or (
        set(map(index.find, first[1][:size])) == set(range(size))
        and sum(1 for _ in _rows(text, separator, size)) > size
    ):
        labels = first[1][: _width(first[1])]
        has_corner = has_row_labels and _width(second[1]) <= len(labels)  # R leaves it out
        header = first[0], labels[has_corner:]
        return _labelled(header, chain([second], rows), names, has_row_labels)
    return _bare(chain([first, second], rows), size)


def _width(cells: list[str]) -> int:
    return next(width for width in range(len(cells), 0, -1) if cells[width - 1])


def _bare(rows: Iterator[Row], size: int) -> Distances:
    for tail, (line, cells) in enumerate(rows):
        if tail >= size:
            cause = f"more rows than the {size} stops; a header must hold exactly their ids"
            raise InputError(cause, line=line)
        yield line, tail, _fitted(cells, size, line)


def _labelled(
    header: Row, rows: Iterator[Row], names: Sequence[str], has_row_labels: bool
) -> Distances:
    (line, labels), index = header, IdIndex(names)
    columns: dict[int, int] = {}
    for column, label in enumerate(labels):
        if (node := index.find(label)) is not None and columns.setdefault(node, column) != column:
            raise InputError(f"a second column for {excerpt(label)}", line=line)
    for node in sorted(set(range(len(names))) - set(columns)):
        cause = f"the header has no column for {excerpt(names[node])}; without a header, the matrix"
        raise InputError(f"{cause} must have exactly {len(names)} columns", line=line)
    order = [columns[node] for node in range(len(names))]
    for position, (line, cells) in enumerate(rows):
        if not has_row_labels and position >= len(labels):
            raise InputError(f"more rows than the {len(labels)} ids in the header", line=line)
        label, values = (cells[0], cells[1:]) if has_row_labels else (labels[position], cells)
        if (node := index.find(label)) is not None:
            values = _fitted(values, len(labels), line)
            yield line, node, [values[column] for column in order]


def _fitted(cells: list[str], width: int, line: int) -> list[str]:
    if len(cells) < width or any(cells[width:]):
        raise InputError(f"this row has {len(cells)} distances, not {width}", line=line)
    return cells[:width]
