"""Read LKH's tours: all routes as one cycle, in which extra nodes stand for the depot."""

import re

from routelake.formats.numbers import Block
from routelake.formats.sol import StatedSolution, customer_numbers
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution

_SECTION = re.compile(r"^[ \t]*TOUR_SECTION[ \t]*:?(.*?)(?:\bEOF\b|\Z)", re.I | re.M | re.S)
_COST = re.compile(r"\b(?:Cost|Length) = (?:\d+_)?(\d+)")


def is_tour(text: str) -> bool:
    return _SECTION.search(text) is not None


def parse_tour(text: str, instance: Instance) -> StatedSolution:
    """Nodes count from 1 in the instance file's order, and LKH starts its tours at the depot."""
    section = _SECTION.search(text)
    assert section is not None
    line = text.count("\n", 0, section.start()) + 1
    nodes = customer_numbers(Block(section[1], line))
    if nodes[-1:] == [-1]:
        nodes.pop()
    size = len(instance.demands)
    cost = _COST.search(text, 0, section.start())
    # Only LKH's own files, which state a cost, are trusted to start at a depot that is not node 1.
    if not nodes or not 1 <= nodes[0] <= (size if cost else 1) or min(nodes) < 1:
        raise InputError("a tour must start at the depot, and count nodes from 1", line=line)
    depot = nodes[0]
    routes: list[list[int]] = []
    for node in nodes:
        if node == depot or node > size:
            routes.append([])
        else:
            routes[-1].append(node - (node > depot))
    return StatedSolution(Solution.of(routes), cost[1] if cost else None)
