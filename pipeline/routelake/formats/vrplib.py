"""Read and write VRPLIB instances, with the extensions of LKH and PyVRP for one depot."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from routelake.formats import edge_weights, numbers
from routelake.formats.draft import Column, Draft
from routelake.formats.limits import LARGEST_NUMBER, check_node_count
from routelake.formats.numbers import spell
from routelake.formats.text import PathLike, write_text
from routelake.formats.validation import first_outside
from routelake.formats.vrplib_sections import Sections, split
from routelake.problem.distances import Convention, Floats
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance, Objective

_SECTION_OF: dict[Column, str] = {
    "coordinates": "NODE_COORD_SECTION",
    "demands": "DEMAND_SECTION",
    "service_times": "SERVICE_TIME_SECTION",
    "time_windows": "TIME_WINDOW_SECTION",
}

# VRPLIB has no keywords for these, and other programs refuse new ones, so they go in the comment.
_OWN_COMMENT = re.compile(
    rf"routelake distances=({'|'.join(Convention)}) objective=({'|'.join(Objective)}) "
    r"fewest_routes=(\d{1,9}) coordinates=(plane|degrees)"
)
_OPEN_CONVENTIONS = (Convention.ROUND, Convention.EXACT, Convention.TRUNC1)


class _NodeTables:
    """The sections with one row per node, joined on the node's number."""

    def __init__(self, sections: Sections) -> None:
        dimension = sections.required("DIMENSION")
        self.size = numbers.whole_number(dimension.text, "DIMENSION", dimension.line)
        check_node_count(self.size, line=dimension.line)
        self.first_number: int | None = None
        self._sections = sections
        self._numbers: dict[str, Floats] = {}

    def read(self, keyword: str, width: int) -> Floats | None:
        """A section's values in the order of the nodes, or None if the file lacks it."""
        if (block := self._sections.blocks.get(keyword)) is None:
            return None
        rows = numbers.table(block, 1 + width, keyword)
        if len(rows) < self.size:
            what = keyword.removesuffix("_SECTION").replace("_", " ").lower()
            cause = f"{what}s stop at {len(rows)} of {self.size}: {keyword} has too few rows"
            last_line = block.line_of_row(len(rows) - 1) if len(rows) else block.line
            raise InputError(f"{cause} for DIMENSION {self.size}", line=last_line)
        if len(rows) > self.size:
            cause = f"{keyword} has {len(rows)} rows, but DIMENSION is {self.size}"
            raise InputError(cause, line=block.line_of_row(self.size))
        nodes = self._numbers[keyword] = rows[:, 0]
        if self.first_number is None:
            self.first_number = 0 if nodes.min() == 0 else 1
        wanted = np.arange(self.first_number, self.first_number + self.size)
        if not (nodes == wanted).all():
            self._check_numbers(keyword, range(wanted[0], wanted[-1] + 1))
            rows = rows[nodes.argsort()]
        return np.ascontiguousarray(rows[:, 1] if width == 1 else rows[:, 1:])

    def number_at(self, position: int) -> int:
        return position + (self.first_number != 0)

    def line_of(self, column: Column, position: int) -> int | None:
        if (keyword := _SECTION_OF[column]) not in self._numbers:
            return None
        row = (self._numbers[keyword] == self.number_at(position)).argmax()
        return self._sections.blocks[keyword].line_of_row(int(row))

    def _check_numbers(self, keyword: str, wanted: range) -> None:
        unseen = set(wanted)
        for row, node in enumerate(self._numbers[keyword].tolist()):
            if node not in unseen:
                cause = f"must list nodes {wanted[0]} to {wanted[-1]} once each"
                line = self._sections.blocks[keyword].line_of_row(row)
                raise InputError(f"{keyword} {cause}; node {spell(node)} does not fit", line=line)
            unseen.remove(node)


def parse_vrplib(text: str, name: str) -> Draft:
    """The instance that a VRPLIB text states."""
    sections = split(text)
    tables = _NodeTables(sections)
    fields = _geometry(sections, tables)
    windows = tables.read("TIME_WINDOW_SECTION", 2)
    if "TW" in sections.word("TYPE"):
        sections.required("TIME_WINDOW_SECTION")
    demands = _demands(sections, tables)
    if not (sections.is_closed or "DEPOT_SECTION" in sections.blocks or text[-1].isspace()):
        cause = "the file stops without DEPOT_SECTION, EOF or a line break, and may be cut short"
        raise InputError(cause, line=text.count("\n") + 1)
    depot = _depot(sections, tables)
    service_times = _service_times(sections, tables, depot)
    own = _own_settings(sections)
    instance = Instance(
        name=name,
        demands=demands,
        capacity=_number(sections, "CAPACITY"),
        fleet_limit=_fleet_limit(sections),
        route_length_limit=_route_length_limit(sections, service_times),
        service_times=service_times,
        time_windows=windows,
        **(fields | own),
    )
    is_open = sections.word("EDGE_WEIGHT_TYPE", "EUC_2D") == "EUC_2D" and instance.matrix is None
    return Draft(
        instance,
        depot,
        states_distances=not is_open or "distances" in own or "SCALE" in sections.blocks,
        title=sections.word("NAME"),
        describe=lambda position: f"node {tables.number_at(position)}",
        line_of=tables.line_of,
    )


def _number(sections: Sections, keyword: str) -> float:
    block = sections.required(keyword)
    return numbers.number(block.text, keyword, block.line)


def _geometry(sections: Sections, tables: _NodeTables) -> dict[str, Any]:
    """The instance's distances, coordinates and matrix."""
    weights = sections.blocks.get("EDGE_WEIGHT_SECTION")
    kind = sections.word("EDGE_WEIGHT_TYPE", "EUC_2D" if weights is None else "EXPLICIT")
    scale = _number(sections, "SCALE") if "SCALE" in sections.blocks else 1.0
    if scale != 1 and (kind not in edge_weights.CONVENTIONS or not 1 < scale <= 1e9):
        cause = "SCALE must be from 1 to 1e9, and is supported only with straight-line distances"
        raise InputError(cause, line=sections.blocks["SCALE"].line)
    if kind == "EXPLICIT":
        return _explicit_geometry(sections, tables)
    if kind not in edge_weights.CONVENTIONS and kind not in edge_weights.FUNCTIONS:
        offered = ", ".join(["EXPLICIT", *edge_weights.CONVENTIONS, *edge_weights.FUNCTIONS])
        cause = f"EDGE_WEIGHT_TYPE {kind} is not supported; choose from {offered}"
        raise InputError(cause, line=sections.blocks["EDGE_WEIGHT_TYPE"].line)
    if weights is not None:
        cause = f"EDGE_WEIGHT_SECTION needs EDGE_WEIGHT_TYPE EXPLICIT, not {kind}"
        raise InputError(cause, line=weights.line)
    sections.required("NODE_COORD_SECTION")
    positions = tables.read("NODE_COORD_SECTION", 3 if kind.endswith("3D") else 2)
    assert positions is not None
    return _computed_geometry(positions, kind, scale)


def _explicit_geometry(sections: Sections, tables: _NodeTables) -> dict[str, Any]:
    check_node_count(tables.size, as_matrix=True, line=sections.blocks["DIMENSION"].line)
    weights, layout = sections.required("EDGE_WEIGHT_SECTION"), sections.word("EDGE_WEIGHT_FORMAT")
    drawn = "NODE_COORD" if "NODE_COORD_SECTION" in sections.blocks else "DISPLAY_DATA"
    return {
        "distances": Convention.EXPLICIT,
        "matrix": edge_weights.explicit_matrix(weights, layout, tables.size),
        "coordinates": tables.read(f"{drawn}_SECTION", 2),
    }


def _computed_geometry(positions: Floats, kind: str, scale: float) -> dict[str, Any]:
    if kind in edge_weights.CONVENTIONS and (scale == 1 or kind == "EXACT_2D"):
        return {"distances": edge_weights.CONVENTIONS[kind], "coordinates": positions}
    if (kind, scale) == ("FLOOR_2D", 10):
        return {"distances": Convention.TRUNC1, "coordinates": positions}
    check_node_count(len(positions), as_matrix=True)
    if first_outside(positions, -LARGEST_NUMBER) is not None:
        return {"distances": Convention.EXACT, "coordinates": positions}  # for validation to name
    flat = edge_weights.geo_degrees(positions)[:, ::-1] if kind == "GEO" else positions[:, :2]
    return {
        "distances": Convention.EXPLICIT,
        "matrix": edge_weights.computed_matrix(positions, kind, scale),
        "coordinates": np.ascontiguousarray(flat),
        "is_geographic": kind == "GEO",
    }


def _demands(sections: Sections, tables: _NodeTables) -> Floats:
    # PyVRP's files leave demands out where another limit is what makes routes end.
    other_limits = {"TIME_WINDOW_SECTION", "DISTANCE", "VEHICLES_MAX_DISTANCE"} & {*sections.blocks}
    if "TYPE" in sections.blocks or not (sections.is_closed and other_limits):
        sections.required("DEMAND_SECTION")
    demands = tables.read("DEMAND_SECTION", 1)
    return np.zeros(tables.size) if demands is None else demands


def _depot(sections: Sections, tables: _NodeTables) -> int:
    if (block := sections.blocks.get("DEPOT_SECTION")) is None:
        return 0
    listed = [(numbers.number(w, "a depot", line), line) for line, row in block.rows() for w in row]
    depots = [(node, line) for node, line in listed if node != -1]
    if not depots:
        raise InputError("DEPOT_SECTION names no depot", line=block.line)
    if len(depots) > 1:
        cause = f"DEPOT_SECTION lists {len(depots)} depots; multi-depot problems are not supported"
        raise InputError(cause, line=depots[1][1])
    node, line = depots[0]
    position = node - tables.number_at(0)
    if not (position.is_integer() and 0 <= position < tables.size):
        raise InputError(f"the depot {spell(node)} is not a node of this instance", line=line)
    return int(position)


def _service_times(sections: Sections, tables: _NodeTables, depot: int) -> Floats | None:
    times = tables.read("SERVICE_TIME_SECTION", 1)
    if "SERVICE_TIME" in sections.blocks:
        if times is not None:
            cause = "give SERVICE_TIME or SERVICE_TIME_SECTION, not both"
            raise InputError(cause, line=sections.blocks["SERVICE_TIME"].line)
        times = np.full(tables.size, _number(sections, "SERVICE_TIME"))
        times[depot] = 0
    return times if times is not None and times.any() else None


def _fleet_limit(sections: Sections) -> int | None:
    block = sections.blocks.get("VEHICLES")
    return None if block is None else numbers.whole_number(block.text, "VEHICLES", block.line)


def _route_length_limit(sections: Sections, service_times: Floats | None) -> float | None:
    if (block := sections.blocks.get("VEHICLES_MAX_DISTANCE")) and service_times is not None:
        cause = "VEHICLES_MAX_DISTANCE is not supported with service times; DISTANCE counts both"
        raise InputError(cause, line=block.line)
    keywords = {"DISTANCE", "VEHICLES_MAX_DISTANCE"} & {*sections.blocks}
    return min((_number(sections, keyword) for keyword in keywords), default=None)


def _own_settings(sections: Sections) -> dict[str, Any]:
    match = next(filter(None, map(_OWN_COMMENT.fullmatch, sections.comments)), None)
    if match is None:
        return {}
    settings: dict[str, Any] = {"objective": Objective(match[2])}
    if "VEHICLES" in sections.blocks:
        settings["fleet_minimum"] = int(match[3])
    kind = sections.word("EDGE_WEIGHT_TYPE")
    if kind == "EUC_2D" and match[1] in _OPEN_CONVENTIONS:
        settings["distances"] = Convention(match[1])
    if kind == "EXPLICIT" and match[4] == "degrees":
        settings["is_geographic"] = True
    return settings


def write_vrplib(instance: Instance, path: PathLike) -> None:
    """Write an instance, with the depot as node 1, so that it reads back as the same problem.

    Great-circle distances become a matrix, and ids are left out.
    """
    write_text(path, "\n".join(_lines(instance)) + "\n")


def _lines(instance: Instance) -> Iterator[str]:
    is_explicit = instance.distances in (Convention.EXPLICIT, Convention.GREAT_CIRCLE)
    if is_explicit:
        check_node_count(len(instance.demands), as_matrix=True)
    kinds = {Convention.CEIL: "CEIL_2D", Convention.FLOOR: "FLOOR_2D"}
    problem = "CVRP" if instance.is_symmetric else "ACVRP"
    service = None if instance.service_times is None else set(instance.service_times[1:].tolist())
    common_service = service.pop() if service is not None and len(service) == 1 else None
    settings = {
        "NAME": " ".join(instance.name.split()),
        "COMMENT": (
            f"routelake distances={instance.distances} objective={instance.objective} "
            f"fewest_routes={instance.fleet_minimum} "
            f"coordinates={'degrees' if instance.is_geographic else 'plane'}"
        ),
        "TYPE": problem if instance.time_windows is None else "CVRPTW",
        "DIMENSION": len(instance.demands),
        "EDGE_WEIGHT_TYPE": "EXPLICIT" if is_explicit else kinds.get(instance.distances, "EUC_2D"),
        "EDGE_WEIGHT_FORMAT": "FULL_MATRIX" if is_explicit else None,
        "CAPACITY": instance.capacity,
        "VEHICLES": instance.fleet_limit,
        "DISTANCE": instance.route_length_limit,
        "SERVICE_TIME": common_service,
    }
    for keyword, value in settings.items():
        if value is not None:
            yield f"{keyword} : {value if isinstance(value, str) else spell(value)}"
    nodes = np.arange(len(instance.demands))
    if is_explicit:
        yield "EDGE_WEIGHT_SECTION"
        yield from (" ".join(map(spell, instance.lengths(node, nodes).tolist())) for node in nodes)
    for column, keyword in _SECTION_OF.items():
        values = getattr(instance, column)
        if values is not None and (column != "service_times" or common_service is None):
            yield keyword
            rows = np.column_stack([nodes + 1, values]).tolist()
            yield from (" ".join(map(spell, row)) for row in rows)
    yield from ("DEPOT_SECTION", "1", "-1", "EOF")
