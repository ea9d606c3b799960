"""The one judge of cost and feasibility. It shares no code with any solver."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from routelake.problem.instance import VEHICLE_COST, Instance, Objective
from routelake.problem.solution import Solution

TOLERANCE = 1e-12
"""Relative slack on a limit: enough that 0.1 + 0.2 fits 0.3, and no more than that needs."""

_MOST_NAMED = 10


@dataclass(frozen=True)
class Verdict:
    """A solution's true cost, and each way in which it breaks the instance's rules.

    The cost is None only when a route names a customer that does not exist.
    """

    cost: float | None
    violations: tuple[str, ...]

    @property
    def feasible(self) -> bool:
        return not self.violations


def exceeds(amount: float, limit: float) -> bool:
    """Whether an amount is over a limit by more than floating-point noise."""
    return amount > limit + TOLERANCE * abs(limit)


def verify(instance: Instance, solution: Solution) -> Verdict:
    """Recost a solution from the instance alone and check every constraint."""
    visits = Counter(chain.from_iterable(solution.routes))
    strangers = sorted(node for node in visits if not 1 <= node <= instance.customer_count)
    if strangers:
        known = f"the instance has customers 1 to {instance.customer_count}"
        return Verdict(None, (f"unknown customers: {_list(strangers)} ({known})",))

    walk = solution.walk()
    legs: list[float] = instance.lengths(walk[:-1], walk[1:]).tolist()
    violations = [*_coverage_faults(instance, visits), *_fleet_faults(instance, solution)]
    first_leg = 0
    for number, route in enumerate(solution.routes, start=1):
        route_legs = legs[first_leg : first_leg + len(route) + 1]
        first_leg += len(route_legs)
        violations += (f"route {number} {f}" for f in _route_faults(instance, route, route_legs))

    cost = math.fsum(legs)
    if instance.objective is Objective.VEHICLES_FIRST:
        cost += VEHICLE_COST * len(solution.routes)
    # Tenths do not add up exactly in binary; this keeps 827.3 from printing as 827.3000000000001.
    return Verdict(float(f"{cost:.15g}"), tuple(violations))


def _coverage_faults(instance: Instance, visits: Counter[int]) -> Iterator[str]:
    customers = range(1, instance.customer_count + 1)
    if missing := [instance.label(node) for node in customers if node not in visits]:
        yield f"customers not visited: {_list(missing)}"
    if repeated := [instance.label(node) for node in customers if visits[node] > 1]:
        yield f"customers visited more than once: {_list(repeated)}"


def _fleet_faults(instance: Instance, solution: Solution) -> Iterator[str]:
    count = len(solution.routes)
    if instance.fleet_limit is not None and count > instance.fleet_limit:
        yield f"{count} routes, but the fleet has {instance.fleet_limit} vehicles"
    if count < instance.fleet_minimum:
        yield f"{count} routes, but the instance fixes the fleet at {instance.fleet_minimum}"


def _route_faults(instance: Instance, route: Sequence[int], legs: list[float]) -> Iterator[str]:
    load = math.fsum(instance.demands[list(route)])
    if exceeds(load, instance.capacity):
        yield f"carries {load:.12g}, over the capacity of {instance.capacity:.12g}"
    if (limit := instance.route_length_limit) is not None:
        service = instance.service_times
        length = math.fsum(legs if service is None else [*legs, *service[list(route)]])
        if exceeds(length, limit):
            yield f"has length {length:.12g}, over the limit of {limit:.12g}"
    yield from _lateness(instance, route, legs)


def _lateness(instance: Instance, route: Sequence[int], legs: list[float]) -> Iterator[str]:
    if instance.time_windows is None:
        return
    time = instance.time_windows[0, 0]
    for node, leg in zip([*route, 0], legs, strict=True):
        opens, closes = instance.time_windows[node]
        time = max(time + leg, opens)
        if exceeds(time, closes):
            place = f"customer {instance.label(node)}" if node else "the depot"
            yield f"reaches {place} at {time:.12g}, after its window closes at {closes:.12g}"
            return
        if instance.service_times is not None:
            time += instance.service_times[node]


def _list(labels: Sequence[int | str]) -> str:
    named = ", ".join(map(str, labels[:_MOST_NAMED]))
    return named if len(labels) <= _MOST_NAMED else f"{named} and {len(labels) - _MOST_NAMED} more"
