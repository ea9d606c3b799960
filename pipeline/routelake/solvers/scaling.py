"""Whole numbers for solvers that take no decimals.

Whole numbers stay as they are, and short decimals are scaled exactly. Anything else is rounded
against the solver, amounts up and limits down, so that what it finds feasible is feasible.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from routelake.problem.distances import Floats
from routelake.problem.instance import VEHICLE_COST, Instance, Objective

Integers = NDArray[np.int64]

CEILING = 2**42
"""Longer edges stand for "unreachable". They are cut to this, so that no total overflows."""

_NOISE = 1e-14  # relative; lets 0.3 * 10 count as 3, well inside the verifier's tolerance
_DIGITS = 6  # kept of a typical value
_LARGEST_UNSCALED = 1e8
_SAMPLE = 200


@dataclass(frozen=True)
class Loads:
    """Demands and capacity, times `scale`."""

    scale: float
    demands: Integers
    capacity: int


@dataclass(frozen=True)
class Lengths:
    """Lengths times `scale`.

    `durations[i, j]` is the service at i and the travel to j; it is there only with a limit.
    """

    scale: float
    costs: Integers
    vehicle_cost: int
    durations: Integers | None
    limit: int | None


def whole_loads(instance: Instance, at_least: float = 0.0) -> Loads:
    """Scale demands and capacity together, by `at_least` if that is more and there is room."""
    if not instance.demands.any():  # the same problem, in a form on which no solver crashes
        return Loads(1.0, np.sign(np.arange(len(instance.demands))), instance.customer_count)
    capacity = min(instance.capacity, math.fsum(instance.demands))
    scale = _scale_for([instance.demands, np.array([capacity])], capacity / 10, at_least)
    limit = _round_down(capacity * scale)
    demands = _round_up(instance.demands * scale)
    if capacity < instance.capacity:  # one vehicle takes it all, however the demands round
        limit = int(demands.sum())
    return Loads(scale, np.minimum(demands, limit), limit)


def whole_lengths(instance: Instance, at_least: float = 0.0) -> Lengths:
    """Scale lengths, service times and their limit together, as `whole_loads` does loads."""
    matrix = instance.full_matrix()
    np.fill_diagonal(matrix, 0)
    limit, service = instance.route_length_limit, service_times(instance)
    scale = _scale_for([service, matrix], short_edge(matrix), at_least)
    matrix *= scale
    costs = np.rint(np.minimum(matrix, CEILING)).astype(np.int64)
    has_vehicle_cost = instance.objective is Objective.VEHICLES_FIRST
    vehicle_cost = round(VEHICLE_COST * scale) if has_vehicle_cost else 0
    if limit is None:
        return Lengths(scale, costs, vehicle_cost, None, None)
    whole_limit = _round_down(min(limit * scale, CEILING - 1))
    durations = _round_up(np.minimum(matrix + service[:, None] * scale, whole_limit + 1))
    np.fill_diagonal(durations, 0)
    return Lengths(scale, costs, vehicle_cost, durations, whole_limit)


def service_times(instance: Instance) -> Floats:
    """What each node adds to a route's length under a limit. The depot adds nothing."""
    if instance.service_times is None or instance.route_length_limit is None:
        return np.zeros(len(instance.demands))
    return np.concatenate([[0.0], instance.service_times[1:]])


def short_edge(matrix: Floats) -> float:
    """A typical nearest-neighbour length, which neither duplicates nor sentinels disturb."""
    rows = matrix[:: len(matrix) // _SAMPLE + 1]
    nearest = np.where(rows > 0, rows, np.inf).min(axis=1)
    return float(np.median(nearest[nearest < np.inf])) if np.any(nearest < np.inf) else 1.0


def _scale_for(arrays: list[Floats], typical: float, at_least: float) -> float:
    """The least power of ten that makes all values whole, or else one that keeps enough digits."""
    finest = _DIGITS - 1 - math.floor(math.log10(typical))
    exact = (
        10.0**power
        for power in range(max(finest, 0) + 1 if typical < _LARGEST_UNSCALED else 0)
        if all(is_whole(values.flat[:_SAMPLE] * 10.0**power) for values in arrays)
        and all(is_whole(values * 10.0**power) for values in arrays)
    )
    return max(next(exact, 10.0**finest), min(at_least, 10.0 ** (finest + 3)))


def is_whole(values: Floats) -> bool:
    """Whether values of 0 or more are whole numbers, but for floating-point noise."""
    return bool(np.all(np.abs(values - np.rint(values)) <= _NOISE * values))


def _round_up(values: ArrayLike) -> Integers:
    return np.ceil(np.multiply(values, 1 - _NOISE)).astype(np.int64)


def _round_down(value: float) -> int:
    return math.floor(value * (1 + _NOISE))
