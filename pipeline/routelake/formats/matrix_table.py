"""Read the distance matrix that goes with a table of stops. Rows are "from", columns are "to"."""

from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice

import numpy as np

from routelake.formats import spreadsheet
from routelake.formats.limits import check_node_count
from routelake.formats.numbers import Block, excerpt, spell
from routelake.formats.spreadsheet import Row
from routelake.formats.text import PathLike, blaming, read_text
from routelake.formats.validation import allowed_range, first_outside
from routelake.problem.distances import Floats
from routelake.problem.errors import InputError

_SAMPLE_ROWS = 30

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
            matrix[tail] = numbers.read(cells, [line] * size, "a distance")
            if (fault := first_outside(matrix[tail], 0)) is not None:
                cause = (
                    f"the distance to {excerpt(names[fault[0]])} is {spell(matrix[tail][fault])}"
                )
                raise InputError(f"{cause}; {allowed_range(0)}", line=line)
        if unseen:
            cause = f"the matrix has rows for {size - len(unseen)} of the {size} stops"
            raise InputError(f"{cause}, and none for {excerpt(names[min(unseen)])}")
        return matrix


def _rows(text: str, separator: str, size: int) -> Iterator[Row]:
    """The rows from the first that is wide enough, which passes over titles."""
    rows = Block(text, 1).rows() if separator == " " else spreadsheet.rows(text, separator)
    return dropwhile(lambda row: sum(map(bool, row[1])) < max(2, size - 1), rows)


def _separator(text: str, size: int) -> str:
    # The comma comes late, since it may be a decimal mark between the others.
    for separator in ("\t", ";", "|", ",", " "):
        if separator in text and len(list(islice(_rows(text, separator, size), 2))) == 2:
            return separator
    raise InputError(f"no rows with a distance to each of the {size} stops")


def _distances(text: str, separator: str, names: Sequence[str]) -> Distances:
    rows = _rows(text, separator, len(names))
    first, second = next(rows), next(rows)
    has_row_labels = _width(second[1]) > len(names)
    # Ids such as 0, 1, 2 look like distances, so only the count of rows tells them apart.
    if has_row_labels or (
        sorted(filter(None, first[1])) == sorted(names)
        and sum(1 for _ in _rows(text, separator, len(names))) > len(names)
    ):
        return _labelled(first, chain([second], rows), names, has_row_labels)
    return _bare(chain([first, second], rows), len(names))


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
    line, labels = header[0], header[1][: _width(header[1])]
    first = next(rows)
    if has_row_labels and _width(first[1]) <= len(labels):
        labels = labels[1:]  # the corner, which R leaves out
    columns = {label: column for column, label in enumerate(labels)}
    if len(columns) < len(labels):
        raise InputError("the header of the matrix repeats an id", line=line)
    for name in names:
        if name not in columns:
            cause = f"the header has no column for {excerpt(name)}; without a header, the matrix"
            raise InputError(f"{cause} must have exactly {len(names)} columns", line=line)
    order = [columns[name] for name in names]
    nodes = {name: node for node, name in enumerate(names)}
    for position, (line, cells) in enumerate(chain([first], rows)):
        if not has_row_labels and position >= len(labels):
            raise InputError(f"more rows than the {len(labels)} ids in the header", line=line)
        label, values = (cells[0], cells[1:]) if has_row_labels else (labels[position], cells)
        if label in nodes:
            values = _fitted(values, len(labels), line)
            yield line, nodes[label], [values[column] for column in order]


def _fitted(cells: list[str], width: int, line: int) -> list[str]:
    if len(cells) < width or any(cells[width:]):
        raise InputError(f"this row has {len(cells)} distances, not {width}", line=line)
    return cells[:width]
