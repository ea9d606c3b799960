"""PyVRP (Wouda, Lan and Kool, 2024) with its own defaults."""

from typing import Any

import numpy as np

from routelake.problem.instance import Instance
from routelake.solvers.adapter import (
    MATRIX_TRAITS,
    Stopwatch,
    answer_with_trace,
    check_fleet,
    check_memory,
    import_peer,
)
from routelake.solvers.contract import Answer, Budget, Request, Solver, TracePoint, Trait
from routelake.solvers.scaling import Lengths, Loads, whole_lengths, whole_loads

_BYTES_PER_EDGE = 70
_INFEASIBLE = np.iinfo(np.int64).max


def solve(instance: Instance, request: Request, _: Any) -> Answer:
    """Run PyVRP's iterated local search."""
    watch = Stopwatch()
    check_memory("pyvrp", instance, _BYTES_PER_EDGE)
    check_fleet("pyvrp", instance)
    # Its penalties are lengths per unit of load, within fixed bounds, so both get one scale.
    lengths = whole_lengths(instance, at_least=whole_loads(instance).scale)
    problem = _problem(instance, lengths, whole_loads(instance, at_least=lengths.scale))
    observer = _Observer(request.budget, watch, lengths.scale)
    best = import_peer("pyvrp").solve(problem, observer, request.seed, collect_stats=False).best
    if not best.is_feasible():
        return Answer(None)
    routes = [[stop.idx + 1 for stop in route if stop.is_client()] for route in best.routes()]
    return answer_with_trace(
        instance, routes, observer.reports, watch.elapsed(), observer.best / lengths.scale
    )


class _Observer:
    """A stopping criterion that also notes each new best cost."""

    def __init__(self, budget: Budget, watch: Stopwatch, scale: float) -> None:
        self.reports: list[TracePoint] = []
        self.best = _INFEASIBLE
        self._budget, self._watch, self._scale = budget, watch, scale
        self._iteration = -1

    def __call__(self, best: int) -> bool:
        self._iteration += 1
        seconds = self._watch.elapsed()
        if best < self.best:
            self.best = best
            self.reports.append(TracePoint(seconds, self._iteration, best / self._scale))
        if self._budget.seconds is None:
            return self._iteration == self._budget.iterations
        return seconds >= self._budget.seconds


def _problem(instance: Instance, lengths: Lengths, loads: Loads) -> Any:
    pyvrp = import_peer("pyvrp")
    places = np.zeros((len(loads.demands), 2)) if instance.plane is None else instance.plane
    limits = {} if lengths.limit is None else {"shift_duration": lengths.limit}
    fleet = pyvrp.VehicleType(
        num_available=min(instance.fleet_limit or len(places), instance.customer_count),
        capacity=[loads.capacity],
        fixed_cost=lengths.vehicle_cost,
        **limits,
    )
    demands = loads.demands.tolist()
    durations = np.zeros_like(lengths.costs) if lengths.durations is None else lengths.durations
    return pyvrp.ProblemData(
        locations=[pyvrp.Location(x, y) for x, y in places.tolist()],
        clients=[pyvrp.Client(node, delivery=[demands[node]]) for node in range(1, len(places))],
        depots=[pyvrp.Depot(0)],
        vehicle_types=[fleet],
        distance_matrices=[lengths.costs],
        duration_matrices=[durations],
    )


def _warm_up(_: Instance) -> None:
    import_peer("pyvrp")


SOLVER = Solver(
    name="pyvrp",
    summary="PyVRP's iterated local search, with its own defaults",
    revision="1",
    solve=solve,
    supports=MATRIX_TRAITS | {Trait.ASYMMETRY, Trait.VEHICLES_FIRST},
    warm_up=_warm_up,
    packages=("pyvrp",),
)
