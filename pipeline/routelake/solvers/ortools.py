"""OR-Tools' routing library: a parallel savings start, then guided local search."""

import importlib
from collections.abc import Iterator
from typing import Any

from routelake.problem.instance import Instance
from routelake.solvers.adapter import (
    MATRIX_TRAITS,
    Stopwatch,
    answer_with_trace,
    check_fleet,
    check_memory,
    enough_routes,
    fewest_routes,
    only_answer,
)
from routelake.solvers.contract import Answer, Budget, Request, Solver, TracePoint, Trait
from routelake.solvers.scaling import Lengths, Loads, whole_lengths, whole_loads

_BYTES_PER_EDGE = 130  # the matrices cross into C++ as lists of Python integers
_SPARE_VEHICLES = 3


def solve(instance: Instance, request: Request, _: Any) -> Answer:
    """An iteration is one accepted move; with none, the answer is the savings solution."""
    from ortools.constraint_solver import pywrapcp

    watch = Stopwatch()
    check_memory("ortools", instance, _BYTES_PER_EDGE)
    check_fleet("ortools", instance, can_force_routes=True)
    if instance.customer_count == 1:
        return only_answer(instance)
    lengths = whole_lengths(instance)
    enough = max(enough_routes(instance), instance.fleet_minimum)
    vehicles = enough + enough // 5 + _SPARE_VEHICLES
    indices = pywrapcp.RoutingIndexManager(len(instance.demands), vehicles, 0)
    model = pywrapcp.RoutingModel(indices)
    _add_costs_and_limits(model, lengths, whole_loads(instance))
    fine = _add_fleet(model, instance, lengths)

    model.CloseModelWithParameters(_search_settings(request.budget, watch))
    history = model.solver().AllSolutionCollector()
    history.AddObjective(model.CostVar())
    model.AddSearchMonitor(history)
    best = model.SolveWithParameters(_search_settings(request.budget, watch))
    if best is None or best.ObjectiveValue() >= fine:
        return Answer(None)

    clock_offset = watch.elapsed() - model.solver().WallTime() / 1000
    reports = (
        TracePoint(max(0.0, clock_offset + history.WallTime(k) / 1000), k, cost / lengths.scale)
        for k in range(history.SolutionCount())
        if (cost := history.ObjectiveValue(k)) < fine
    )
    routes = [list(_route(model, indices, best, vehicle)) for vehicle in range(vehicles)]
    reported = best.ObjectiveValue() / lengths.scale
    return answer_with_trace(instance, routes, reports, watch.elapsed(), reported)


def _add_costs_and_limits(model: Any, lengths: Lengths, loads: Loads) -> None:
    model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(lengths.costs.tolist()))
    model.SetFixedCostOfAllVehicles(lengths.vehicle_cost)
    model.AddVectorDimension(loads.demands.tolist(), loads.capacity, True, "load")
    if lengths.durations is not None:
        model.AddMatrixDimension(lengths.durations.tolist(), lengths.limit, True, "length")


def _add_fleet(model: Any, instance: Instance, lengths: Lengths) -> int:
    """Fine each vehicle too many or too few more than any solution costs, and return the fine.

    Savings seldom fits a tight fleet at once, and without a start there would be no search.
    """
    longest_out = lengths.costs.max(axis=1)
    per_route = int(longest_out[0]) + lengths.vehicle_cost
    fine = int(longest_out.sum()) + model.vehicles() * per_route + 1
    for vehicle in range(instance.fleet_limit or model.vehicles(), model.vehicles()):
        model.SetFixedCostOfVehicle(fine, vehicle)
    if instance.fleet_minimum > fewest_routes(instance):
        model.AddConstantDimension(1, len(instance.demands), True, "legs")
        legs = model.GetDimensionOrDie("legs")
        for vehicle in range(instance.fleet_minimum):
            legs.SetCumulVarSoftLowerBound(model.End(vehicle), 2, fine)
            model.SetVehicleUsedWhenEmpty(True, vehicle)
    return fine


def _search_settings(budget: Budget, watch: Stopwatch) -> Any:
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    settings = pywrapcp.DefaultRoutingSearchParameters()
    settings.first_solution_strategy = routing_enums_pb2.FirstSolutionStrategy.PARALLEL_SAVINGS
    metaheuristics = routing_enums_pb2.LocalSearchMetaheuristic
    settings.local_search_metaheuristic = metaheuristics.GUIDED_LOCAL_SEARCH
    if budget.iterations is not None:
        settings.solution_limit = budget.iterations + 1
    if budget.seconds is not None:
        settings.time_limit.FromNanoseconds(round(watch.left_of(budget.seconds) * 1e9))
    return settings


def _route(model: Any, indices: Any, assignment: Any, vehicle: int) -> Iterator[int]:
    index = model.Start(vehicle)
    while not model.IsEnd(index := assignment.Value(model.NextVar(index))):
        yield indices.IndexToNode(index)


def _warm_up(_: Instance) -> None:
    for module in "pywrapcp", "routing_enums_pb2":
        importlib.import_module(f"ortools.constraint_solver.{module}")


SOLVER = Solver(
    name="ortools",
    summary="OR-Tools routing: savings, then guided local search",
    revision="2",
    solve=solve,
    supports=MATRIX_TRAITS | {Trait.ASYMMETRY, Trait.VEHICLES_FIRST},
    is_seeded=False,
    warm_up=_warm_up,
    packages=("ortools",),
)
