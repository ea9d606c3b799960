"""HGS-CVRP (Vidal, 2022) through `hygese`, with its own defaults."""

import ctypes
import math
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from routelake.problem.instance import Instance
from routelake.solvers.adapter import (
    MATRIX_TRAITS,
    Stopwatch,
    answer_with_trace,
    check_fleet,
    check_memory,
    enough_routes,
    import_peer,
    only_answer,
)
from routelake.solvers.contract import Answer, DeclinedError, Request, Solver, TracePoint
from routelake.solvers.scaling import is_whole, service_times, short_edge, whole_loads

_BYTES_PER_EDGE = 48
_SMALLEST, _LARGEST = 0.1, 100_000.0  # HGS refuses a largest length or demand outside these
_EPSILON = 1e-5  # HGS calls a smaller excess feasible
_PROGRESS = re.compile(r"^It +(\d+) +\d+ \| T\(s\) ([\d.]+) \| Feas \d+ ([\d.]+)")


def solve(instance: Instance, request: Request, _: Any) -> Answer:
    """Run HGS. Its clock is CPU time, and its iteration limit counts those without improvement."""
    hygese, watch = import_peer("hygese"), Stopwatch()
    check_memory("hgs", instance, _BYTES_PER_EDGE)
    check_fleet("hgs", instance)
    if instance.customer_count == 1:
        return only_answer(instance)
    problem, scale = _lengths(instance)
    problem |= _loads(instance)

    seconds = request.budget.seconds
    # Its generator treats the seeds 0 and 1 alike, and ours start at 0.
    settings = hygese.AlgorithmParameters(seed=request.seed % (2**31 - 2) + 1)
    settings.nbIterTraces = max(10, round(seconds or 0))
    if request.budget.iterations is not None:
        settings.nbIter = min(request.budget.iterations, 2**31 - 2)
    if seconds is not None:
        settings.timeLimit = watch.left_of(seconds)
    set_up = watch.elapsed()
    with tempfile.TemporaryFile("w+") as log:
        with _native_output_to(log):
            result = hygese.Solver(settings, verbose=True).solve_cvrp(problem)
        if not result.routes:
            return Answer(None)
        log.seek(0)
        reports = [
            TracePoint(set_up + float(line[2]), int(line[1]), float(line[3]) / scale)
            for line in filter(None, map(_PROGRESS.match, log))
        ]
    printed_cost = float(f"{result.cost:.2f}") / scale
    return answer_with_trace(instance, result.routes, reports, watch.elapsed(), printed_cost)


def _lengths(instance: Instance) -> tuple[dict[str, Any], float]:
    """HGS takes decimals. Lengths out of its range are scaled by a power of two, which is exact."""
    matrix = instance.full_matrix()
    np.fill_diagonal(matrix, 0)
    if not (longest := matrix.max()):
        raise DeclinedError("hgs does not support instances whose distances are all 0")
    scale = 1.0 if _SMALLEST <= longest <= _LARGEST else _power_of_two(_LARGEST / longest)
    if short_edge(matrix) * scale < 100 * _EPSILON:
        raise DeclinedError("hgs cannot tell short edges apart beside edges as long as these")
    problem: dict[str, Any] = {"distance_matrix": matrix * scale}
    if instance.plane is not None:
        x, y = (instance.plane - np.minimum(instance.plane.min(axis=0), 0)).T
        problem |= {"x_coordinates": x, "y_coordinates": y}
    if instance.route_length_limit is not None:
        limit, service = instance.route_length_limit * scale, service_times(instance) * scale
        parts = np.append(service, limit), problem["distance_matrix"]
        can_overlook = not all(is_whole(part * 1000) for part in parts)
        problem |= {"duration_limit": limit - _EPSILON * can_overlook, "service_times": service}
    return problem, scale


def _loads(instance: Instance) -> dict[str, Any]:
    """Loads near the user's units, on a grid so coarse that HGS overlooks no excess."""
    loads = whole_loads(instance)
    demands, capacity = loads.demands.astype(float), float(loads.capacity)
    unit = max(_power_of_two(1 / loads.scale), _power_of_two(2 * _EPSILON), 1 / demands.max())
    unit = _power_of_two(min(unit, _LARGEST / demands.max()))
    usual_fleet = math.ceil(1.3 * demands.sum() / capacity) + 3  # HGS's own choice
    fleet = instance.fleet_limit or max(usual_fleet, enough_routes(instance))
    if fleet * capacity < demands.sum():
        raise DeclinedError("hgs cannot fit the demands, once rounded up, into the fleet")
    return {
        "demands": demands * unit,
        "vehicle_capacity": capacity * unit,
        "num_vehicles": min(fleet, max(usual_fleet, instance.customer_count)),
    }


def _power_of_two(at_most: float) -> float:
    return 2.0 ** math.floor(math.log2(at_most))


@contextmanager
def _native_output_to(file: IO[str]) -> Iterator[None]:
    sys.stdout.flush()
    usual = os.dup(1)
    os.dup2(file.fileno(), 1)
    try:
        yield
    finally:
        ctypes.CDLL(None).fflush(None)
        os.dup2(usual, 1)
        os.close(usual)


def _warm_up(_: Instance) -> None:
    import_peer("hygese").Solver()


SOLVER = Solver(
    name="hgs",
    summary="HGS-CVRP, hybrid genetic search, with its own defaults",
    revision="1",
    solve=solve,
    supports=MATRIX_TRAITS,
    warm_up=_warm_up,
    packages=("hygese",),
)
