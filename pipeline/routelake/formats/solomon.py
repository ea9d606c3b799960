"""Read instances in the text format of Solomon (1987) and of Gehring and Homberger (1999)."""

import re

import numpy as np

from routelake.formats import numbers
from routelake.formats.draft import Draft
from routelake.formats.limits import check_node_count
from routelake.formats.numbers import Block, spell
from routelake.problem.distances import Convention
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance

_FLEET = re.compile(r"NUMBER\s+CAPACITY\s+(\S*)\s*(\S*)", re.IGNORECASE)
_HEADINGS = re.compile(r"\s+(CUSTOMERS?\s+)?CUST[^\n]*SERVICE[^\n]*", re.IGNORECASE)


def parse_solomon(text: str, name: str) -> Draft:
    """The instance that a Solomon text states. Its vehicle number is a fleet limit."""
    fleet = _FLEET.search(text)
    assert fleet is not None
    fleet_line = text.count("\n", 0, fleet.start(1)) + 1
    vehicles = numbers.whole_number(fleet[1], "the number of vehicles", fleet_line)
    capacity = numbers.number(fleet[2], "the capacity", fleet_line)
    if (headings := _HEADINGS.match(text, fleet.end())) is None:
        cause = "the headings from CUST NO. to SERVICE TIME must follow the capacity"
        raise InputError(cause, line=fleet_line + 1)
    body = text[headings.end() :].replace("\x1a", "")
    block = Block(body, text.count("\n", 0, headings.end()) + 1)
    rows = numbers.table(block, 7, "the customer table")
    check_node_count(len(rows), line=block.line)
    order = rows[:, 0].argsort(kind="stable")
    rows = rows[order]
    # The format states no size, so a gap in the numbering is the only sign of a lost row.
    first = int(rows[0, 0] != 0)
    for position in np.flatnonzero(rows[:, 0] != np.arange(first, first + len(rows)))[:1]:
        cause = f"customer {spell(rows[position, 0])} is where {first + position} should be"
        line = block.line_of_row(order[position])
        raise InputError(f"{cause}; each number must appear once", line=line)
    instance = Instance(
        name=name,
        demands=rows[:, 3].copy(),
        capacity=capacity,
        distances=Convention.ROUND,
        coordinates=rows[:, 1:3].copy(),
        fleet_limit=vehicles,
        time_windows=rows[:, 4:6].copy(),
        service_times=rows[:, 6].copy() if rows[:, 6].any() else None,
    )
    return Draft(
        instance,
        depot=0,
        states_distances=False,
        title=text[: fleet.end()].split()[0],
        describe=lambda position: f"customer {first + position}",
        line_of=lambda _, position: block.line_of_row(order[position]),
    )
