"""Checks at import: values that make no sense, and instances that provably have no solution."""

import math
from typing import NoReturn

import numpy as np

from routelake.formats.draft import Column, Draft
from routelake.formats.limits import LARGEST_NUMBER, LARGEST_TOTAL_DEMAND, MOST_MATRIX_NODES
from routelake.formats.numbers import spell
from routelake.problem.distances import Floats
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.verifier import TOLERANCE, exceeds

_COLUMNS: dict[Column, tuple[str, float]] = {
    "demands": ("demand", 0),
    "coordinates": ("coordinates", -LARGEST_NUMBER),
    "service_times": ("service time", 0),
    "time_windows": ("time window", 0),
}


def check_values(draft: Draft) -> None:
    """Refuse NaN, infinite, negative and oversized values, naming the node and its line."""
    instance = draft.instance
    limits = {"capacity": instance.capacity, "route-length limit": instance.route_length_limit}
    for name, limit in limits.items():
        if limit is not None and not 0 < limit <= LARGEST_NUMBER:
            allowed = f"above 0 and at most {LARGEST_NUMBER:g}"
            raise InputError(f"the {name} must be {allowed}, not {spell(limit)}")
    for column, (name, least) in _COLUMNS.items():
        values = getattr(instance, column)
        if values is not None and (fault := first_outside(values, least)) is not None:
            cause = f"has {name} {_spell_all(values[fault[0]])}; {allowed_range(least)}"
            _refuse(draft, column, fault[0], cause)
    if (demand := instance.demands[draft.depot]) != 0:
        _refuse(draft, "demands", draft.depot, f"is the depot, but has demand {spell(demand)}")
    heaviest = int(instance.demands.argmax())
    if exceeds(demand := instance.demands[heaviest], instance.capacity):
        cause = f"has demand {spell(demand)}, over the capacity of {spell(instance.capacity)}"
        _refuse(draft, "demands", heaviest, cause)
    _check_times(draft)
    if instance.is_geographic and instance.coordinates is not None:
        for position in np.flatnonzero((abs(instance.coordinates) > (360, 90)).any(axis=1))[:1]:
            degrees = _spell_all(instance.coordinates[position])
            cause = f"has longitude and latitude {degrees}, which are not degrees on the Earth"
            _refuse(draft, "coordinates", position, cause)


def check_solvable(instance: Instance, draft: Draft) -> None:
    """Refuse an instance whose totals could overflow, or that no routes can satisfy."""
    total_demand = float(instance.demands.sum())
    if total_demand > LARGEST_TOTAL_DEMAND:
        cause = f"the demands add up to {total_demand:g}, over the limit of"
        raise InputError(f"{cause} {LARGEST_TOTAL_DEMAND:g}; use a larger unit")
    longest = _longest_edge(instance)
    if longest * 2 * instance.customer_count > LARGEST_NUMBER:
        raise InputError(
            f"with distances up to {longest:g}, a solution could cost more than the limit of "
            f"{LARGEST_NUMBER:g}; use a larger unit, or a smaller number for forbidden edges"
        )
    if instance.fleet_limit is not None:
        _check_fleet(instance, instance.fleet_limit, total_demand)
    if instance.route_length_limit is not None or instance.time_windows is not None:
        _check_reach(instance, draft)


def first_outside(values: Floats, least: float) -> tuple[int, ...] | None:
    """The index of the first value that is NaN, below `least` or too large."""
    if values.min() >= least and values.max() <= LARGEST_NUMBER:
        return None
    is_sound = (values >= least) & (values <= LARGEST_NUMBER)
    return tuple(map(int, np.unravel_index(is_sound.argmin(), values.shape)))


def allowed_range(least: float) -> str:
    return f"values must be numbers from {least:g} to {LARGEST_NUMBER:g}"


def _refuse(draft: Draft, column: Column, position: int, cause: str) -> NoReturn:
    raise InputError(f"{draft.describe(position)} {cause}", line=draft.line_of(column, position))


def _spell_all(values: Floats) -> str:
    return " ".join(map(spell, np.atleast_1d(values)))


def _check_times(draft: Draft) -> None:
    service, windows = draft.instance.service_times, draft.instance.time_windows
    if service is not None and service[draft.depot] != 0:
        cause = "is the depot, and a service time at the depot is not supported"
        _refuse(draft, "service_times", draft.depot, cause)
    if windows is not None:
        for position in np.flatnonzero(windows[:, 0] > windows[:, 1])[:1]:
            cause = f"has time window {_spell_all(windows[position])}, which closes before it opens"
            _refuse(draft, "time_windows", position, cause)


def _longest_edge(instance: Instance) -> float:
    """An upper bound, found without visiting every pair of nodes."""
    if instance.matrix is not None:
        return float(instance.matrix.max())
    assert instance.coordinates is not None
    return math.sqrt(2) * float(instance.coordinates.max() - instance.coordinates.min())


def _check_fleet(instance: Instance, vehicles: int, total_demand: float) -> None:
    fleet = f"the fleet is too small: {vehicles} vehicles of capacity {spell(instance.capacity)}"
    if exceeds(total_demand, vehicles * instance.capacity):
        raise InputError(f"{fleet} cannot carry the total demand of {total_demand:.12g}")
    loners = np.count_nonzero(instance.demands > instance.capacity / 2 * (1 + TOLERANCE))
    if loners > vehicles:
        raise InputError(f"{fleet} cannot serve {loners} customers that each fill over half of one")
    if instance.fleet_minimum > min(vehicles, instance.customer_count):
        cause = f"{instance.fleet_minimum} routes are required, but there are {vehicles} vehicles"
        raise InputError(f"{cause} and {instance.customer_count} customers")


def _check_reach(instance: Instance, draft: Draft) -> None:
    nodes = np.arange(len(instance.demands))
    fault = _first_out_of_reach(instance, instance.lengths(0, nodes), instance.lengths(nodes, 0))
    if fault is not None and len(nodes) <= MOST_MATRIX_NODES:
        # In a matrix, and under rounding, a way past other customers may beat the direct edge.
        outward, homeward = _quickest(instance, outward=True), _quickest(instance, outward=False)
        fault = _first_out_of_reach(instance, outward, homeward)
    if fault is not None:
        node, column, cause = fault
        _refuse(draft, column, draft.file_position(node), f"cannot be served: {cause}")


def _first_out_of_reach(
    instance: Instance, outward: Floats, homeward: Floats
) -> tuple[int, Column, str] | None:
    service = 0.0 if instance.service_times is None else instance.service_times
    if (limit := instance.route_length_limit) is not None:
        trips = outward + service + homeward
        if exceeds(longest := trips.max(), limit):
            cause = f"the trip there and back takes {longest:.12g}, over the route-length limit of"
            return int(trips.argmax()), "coordinates", f"{cause} {spell(limit)}"
    if instance.time_windows is not None:
        opens, closes = instance.time_windows.T
        starts = np.maximum(opens[0] + outward, opens)
        is_late = starts > closes * (1 + TOLERANCE)
        if is_late.any():
            return int(is_late.argmax()), "time_windows", "its window closes before any arrival"
        is_late = starts + service + homeward > closes[0] * (1 + TOLERANCE)
        if is_late.any():
            return int(is_late.argmax()), "time_windows", "the depot closes before any return"
    return None


def _quickest(instance: Instance, *, outward: bool) -> Floats:
    """Dijkstra's least time from or to the depot, with the service at each stop on the way."""
    nodes = np.arange(len(instance.demands))
    service = np.zeros(len(nodes)) if instance.service_times is None else instance.service_times
    times, is_open = np.where(nodes == 0, 0.0, np.inf), np.ones(len(nodes), dtype=bool)
    for _ in nodes:
        node = np.where(is_open, times, np.inf).argmin()
        is_open[node] = False
        legs = instance.lengths(node, nodes) if outward else instance.lengths(nodes, node)
        times = np.minimum(times, times[node] + service[node] + legs)
    return times
