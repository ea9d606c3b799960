"""Read and write solutions in CVRPLIB's format: a `Route #k:` line for each route, then `Cost`."""

import json
import re
from typing import NamedTuple

from routelake.formats import numbers
from routelake.formats.ids import IdIndex
from routelake.formats.numbers import Block, excerpt, spell
from routelake.formats.text import PathLike, write_text
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution

_ROUTE = re.compile(r"route\s*(?:#\s*)?\d*\s*:(.*)", re.IGNORECASE)
_COST = re.compile(r"(?:total\s+)?cost\s*[:=\s]\s*(\S+)", re.IGNORECASE)
_BROKEN_ROUTE = re.compile(r"^[\d\"]|^route\s*\d|route\s*#", re.IGNORECASE)
_BARE_ID = re.compile(r'[^\s"]+')
_ID = re.compile(r'"(?:[^"\\]|\\.)*"|\S+')
_CUSTOMER_NUMBER = re.compile(r"-?\d{1,9}", re.ASCII)


class StatedSolution(NamedTuple):
    """Routes, and the cost that their file claims for them, as it is written there."""

    solution: Solution
    cost_text: str | None

    @property
    def cost(self) -> float | None:
        return None if self.cost_text is None else float(self.cost_text)

    def agrees_with(self, cost: float) -> bool:
        """Whether the stated cost, if any, is `cost` to the decimals that it shows."""
        if self.cost_text is None:
            return True
        digits, _, exponent = self.cost_text.lower().partition("e")
        last_place = int(exponent or 0) - len(digits.partition(".")[2])
        # Published unrounded costs were often summed on finer coordinates than their files hold.
        slack = 0.5 * 10.0 ** min(last_place, 15) + (1e-6 if last_place < -2 else 1e-12) * cost
        return abs(float(self.cost_text) - cost) <= slack


def parse_sol(text: str, instance: Instance) -> StatedSolution:
    """Lines that are neither a route nor the cost, such as `Time 3.2`, are passed over."""
    nodes = None if instance.ids is None else IdIndex(instance.ids)
    routes, cost_text = [], None
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if route := _ROUTE.match(line):
            stops = (
                _numbered(route[1], number) if nodes is None else _named(route[1], nodes, number)
            )
            routes.append(_without_depot(stops))
        elif cost := _COST.match(line):
            if cost_text is not None:
                raise InputError("a second cost: a file must hold one solution", line=number)
            cost_text = cost[1]
            numbers.number(cost_text, "the cost", number)
        elif _BROKEN_ROUTE.search(line):
            raise InputError(f"expected 'Route #k: ...', not {excerpt(line)}", line=number)
    if not routes:
        raise InputError("no line starts with 'Route #k:', so this is not a solution file")
    return StatedSolution(Solution.of(routes), cost_text)


def customer_numbers(block: Block) -> list[int]:
    """The whole numbers in a block."""
    return [n for line, words in block.rows() for n in _numbered(" ".join(words), line)]


def _numbered(text: str, line: int) -> list[int]:
    words = text.replace(",", " ").split()
    for word in words:
        if not _CUSTOMER_NUMBER.fullmatch(word):
            raise InputError(f"{excerpt(word)} is not a customer number", line=line)
    return list(map(int, words))


def _named(text: str, nodes: IdIndex, line: int) -> list[int]:
    stops = []
    for word in _ID.findall(text):
        try:
            node = nodes.find(json.loads(word, strict=False) if word[0] == '"' else word)
        except ValueError:
            node = None
        if node is None:
            cause = f'the instance has no stop {excerpt(word)}; an id with spaces needs "quotes"'
            raise InputError(cause, line=line)
        stops.append(node)
    return stops


def _without_depot(stops: list[int]) -> list[int]:
    """Some programs write the depot at both ends. A 0 elsewhere is left for the verifier."""
    return stops[1:-1] if len(stops) > 1 and stops[0] == stops[-1] == 0 else stops


def route_lines(instance: Instance, solution: Solution) -> list[str]:
    """A line for each route. An id with spaces or quotes is written as a JSON string."""
    return [
        f"Route #{number}: {' '.join(_quoted(str(instance.label(node))) for node in route)}"
        for number, route in enumerate(solution.routes, start=1)
    ]


def write_sol(instance: Instance, solution: Solution, cost: float, path: PathLike) -> None:
    """Write a solution with the user's ids, or else with customers numbered from 1."""
    write_text(path, "\n".join([*route_lines(instance, solution), f"Cost {spell(cost)}", ""]))


def _quoted(label: str) -> str:
    is_bare = _BARE_ID.fullmatch(label) and label.isprintable()
    return label if is_bare else json.dumps(label, ensure_ascii=False)
