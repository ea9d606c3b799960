"""Read a CSV table of stops, with x and y or with latitude and longitude."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from routelake.formats import spreadsheet
from routelake.formats.draft import Draft
from routelake.formats.ids import IdIndex
from routelake.formats.limits import MOST_CUSTOMERS, check_node_count
from routelake.formats.matrix_table import read_matrix
from routelake.formats.numbers import excerpt
from routelake.formats.stop_columns import find_header, name_positions
from routelake.formats.text import PathLike
from routelake.problem.distances import Convention, Floats
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance

_YES = {"1", "true", "yes", "y", "x", "depot"}
_TOTALS = {"total", "totals", "sum", "grand total"}
_NUMERIC = ("x", "y", "longitude", "latitude", "demand", "service", "earliest", "latest")


class _Stops:
    """The rows under the header, as columns of text."""

    def __init__(self, text: str) -> None:
        self.header = header = find_header(text)
        self.lines: list[int] = []
        rows = []
        width = len(header.headings)
        for line, cells in spreadsheet.rows(text, header.separator):
            if line <= header.line or cells == header.headings or _is_remark(cells):
                continue
            if len(cells) != width:
                cells = _fitted(cells, width, line)
            self.lines.append(line)
            rows.append(tuple(cells))
            if len(rows) > MOST_CUSTOMERS + 1:
                raise InputError(f"the table is over the limit of {MOST_CUSTOMERS:,} customers")
        self.columns: list[Sequence[str]] = [[row[at] for row in rows] for at in range(width)]
        numeric = [self.cells(meaning) for meaning in _NUMERIC if meaning in self]
        self._numbers = spreadsheet.Numbers(header.separator, numeric)
        if rows and _TOTALS & {cell.casefold().rstrip(":") for cell in rows[-1]}:
            self._drop_totals()
        check_node_count(len(self.lines), line=header.line)
        first = self.columns[0]
        is_key = all(first) and 0 not in header.positions.values() and len({*first}) == len(first)
        if "id" not in self and is_key:
            header.positions["id"] = 0

    def __contains__(self, meaning: str) -> bool:
        return meaning in self.header.positions

    def cells(self, meaning: str) -> Sequence[str]:
        return self.columns[self.header.positions[meaning]]

    def numbers(self, meaning: str, blank: str = "", blank_row: int | None = None) -> Floats:
        """A column's values. Empty cells read as `blank`, and as 0 in `blank_row`."""
        cells = [cell or blank for cell in self.cells(meaning)]
        if blank_row is not None:
            cells[blank_row] = cells[blank_row] or "0"
        is_small = meaning in ("longitude", "latitude")
        return self._numbers.read(cells, self.lines, meaning, is_small=is_small)

    def pair(self, first: str, second: str) -> Floats | None:
        if first not in self and second not in self:
            return None
        if first not in self or second not in self:
            cause = f"the columns {first} and {second} go together, but one is missing"
            raise InputError(cause, line=self.header.line)
        return np.column_stack([self.numbers(first), self.numbers(second)])

    def capacity(self) -> float:
        stated = self.cells("capacity") if "capacity" in self else []
        lines = {cell: line for cell, line in zip(stated, self.lines, strict=False) if cell}
        values = set(self._numbers.read([*lines], [*lines.values()], "capacity").tolist())
        if not values:
            raise InputError("a table of stops needs a vehicle capacity: give --capacity")
        if len(values) > 1:
            raise InputError(
                "the capacity column has several values; a mixed fleet is not supported"
            )
        return values.pop()

    @cached_property
    def ids(self) -> tuple[str, ...] | None:
        if "id" not in self:
            return None
        first_lines: dict[str, int] = {}
        for id_, line in zip(self.cells("id"), self.lines, strict=True):
            if not id_:
                raise InputError("the id is empty", line=line)
            if first_lines.setdefault(id_, line) != line:
                cause = f"the id {excerpt(id_)} is already used on line {first_lines[id_]}"
                raise InputError(cause, line=line)
        return tuple(first_lines)

    def describe(self, row: int) -> str:
        return f"row {row + 1}" if self.ids is None else f"stop {excerpt(self.ids[row])}"

    def _drop_totals(self) -> None:
        """The last row is called Total. So are some customers, but their numbers are no sums."""

        def is_sum(meaning: str) -> bool:
            values = self.numbers(meaning, blank="0")
            return not self.cells(meaning)[-1] or math.isclose(values[:-1].sum(), values[-1])

        places = [meaning for meaning in ("x", "y", "longitude", "latitude") if meaning in self]
        if not is_sum("demand"):
            return
        if not all(map(is_sum, places)):
            cause = "this row may be a stop or the totals; remove it, or give the stop another name"
            raise InputError(cause, line=self.lines[-1])
        self.lines.pop()
        self.columns = [column[:-1] for column in self.columns]


def parse_stops(
    text: str, name: str, capacity: float | None, depot: str | None, matrix: PathLike | None
) -> Draft:
    """The instance that a table of stops states, with its distances from `matrix` if given."""
    stops = _Stops(text)
    plane, degrees = stops.pair("x", "y"), stops.pair("longitude", "latitude")
    if plane is not None and degrees is not None:
        cause = "the table has both x, y and latitude, longitude; remove or rename one pair"
        raise InputError(cause, line=stops.header.line)
    if plane is None and degrees is None and matrix is None:
        cause = "the table needs the columns x and y, or latitude and longitude, or a --matrix"
        raise InputError(cause, line=stops.header.line)
    depot_row = _find_depot(stops, depot)
    windows = stops.pair("earliest", "latest")
    if windows is not None and degrees is not None and matrix is None:
        cause = "time windows need travel times, not kilometres: give them as --matrix"
        raise InputError(cause, line=stops.header.line)
    service_times = stops.numbers("service", blank="0") if "service" in stops else np.zeros(1)
    computed = Convention.EXACT if degrees is None else Convention.GREAT_CIRCLE
    instance = Instance(
        name=name,
        demands=stops.numbers("demand", blank_row=depot_row),
        capacity=stops.capacity() if capacity is None else float(capacity),
        distances=computed if matrix is None else Convention.EXPLICIT,
        coordinates=plane if degrees is None else degrees,
        is_geographic=degrees is not None,
        matrix=None if matrix is None else read_matrix(matrix, stops.ids, len(stops.lines)),
        service_times=service_times if service_times.any() else None,
        time_windows=windows,
        ids=stops.ids,
    )
    return Draft(
        instance,
        depot_row,
        states_distances=instance.distances is not Convention.EXACT,
        title="",
        describe=stops.describe,
        line_of=lambda _, row: stops.lines[row],
    )


def _is_remark(cells: list[str]) -> bool:
    return cells[0].startswith("# ") and not any(cells[1:])


def _fitted(cells: list[str], width: int, line: int) -> list[str]:
    if any(cells[width:]):
        cause = f"this row has {len(cells)} cells, but the header has {width}"
        raise InputError(f"{cause}; a cell that holds the separator needs quotes", line=line)
    return cells[:width] + [""] * (width - len(cells))


def _find_depot(stops: _Stops, named: str | None) -> int:
    """The row that the user names, or the one called or typed depot, or the one without demand."""
    if named is not None:
        ids = stops.ids or [str(row + 1) for row in range(len(stops.lines))]
        if (row := IdIndex(ids).find(str(named).strip())) is None:
            what = "id" if stops.ids else "row number"
            raise InputError(f"no stop has the {what} {named!r} that is given as the depot")
        return row
    marks = {position: {"depot"} for position in name_positions(stops.header)}
    if "is_depot" in stops:
        marks[stops.header.positions["is_depot"]] = _YES
    marked = {
        row
        for position, words in marks.items()
        for row, cell in enumerate(stops.columns[position])
        if cell.casefold() in words
    }
    rows = sorted(marked) or np.flatnonzero(stops.numbers("demand", blank="0") == 0).tolist()
    if not rows:
        raise InputError("no row is called depot, and all have demand; add one, with demand 0")
    if len(rows) > 1:
        both = " and ".join(map(stops.describe, rows[:2]))
        if marked:
            cause = f"{both} are each marked depot; multi-depot problems are not supported"
        else:
            cause = f"{both} each have no demand, and no row is called depot; give --depot"
        raise InputError(cause, line=stops.lines[rows[1]])
    return rows[0]
