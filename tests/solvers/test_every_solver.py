"""The contract that every built-in solver keeps."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from routelake.problem.distances import Convention
from routelake.problem.instance import Objective
from routelake.solvers.attempt import Status
from routelake.solvers.contract import Budget, Trait
from routelake.solvers.registry import BUILT_IN, find_solver
from solver_cases import run, scattered, with_matrix

pytestmark = pytest.mark.parametrize("name", BUILT_IN)

PLAIN = scattered(25)
LENGTHS = PLAIN.full_matrix()
FEWEST = math.ceil(PLAIN.demands.sum() / PLAIN.capacity)
UPHILL = LENGTHS + 20 * np.triu(np.ones_like(LENGTHS), 1)
CLOSED_ROADS = np.where(np.add.outer(range(26), range(26)) == 30, 1e12, LENGTHS)
np.fill_diagonal(CLOSED_ROADS, 0)

EVERYONE_SOLVES = {
    "two customers": scattered(2),
    "three full loads": scattered(3, demands=np.array([0.0, 30, 30, 30])),
    "all at one place": replace(PLAIN, coordinates=np.array([[0.0, 0]] + [[3, 4]] * 25)),
    "some without demand": replace(PLAIN, demands=PLAIN.demands * (np.arange(26) % 2)),
    "no demand at all": replace(PLAIN, demands=np.zeros(26)),
    "unit square": replace(PLAIN, distances=Convention.EXACT, coordinates=PLAIN.coordinates / 101),
    "loads in sevenths": replace(PLAIN, demands=PLAIN.demands / 7, capacity=30 / 7),
}
SOLVED_OR_DECLINED = {
    "fleet limit": replace(PLAIN, fleet_limit=FEWEST + 1),
    "fixed fleet with room to spare": replace(PLAIN, fleet_limit=8, fleet_minimum=8),
    "fleet minimum alone": replace(PLAIN, fleet_minimum=8),
    "route length": replace(
        PLAIN,
        distances=Convention.EXACT,
        route_length_limit=260.0,
        service_times=np.array([0.0] + [12.5] * 25),
    ),
    "time windows": replace(PLAIN, time_windows=np.array([[0.0, 1000]] + [[0, 125]] * 25)),
    "vehicles first": replace(PLAIN, objective=Objective.VEHICLES_FIRST),
    "matrix alone": with_matrix(PLAIN, LENGTHS),
    "asymmetric": with_matrix(PLAIN, UPHILL, PLAIN.coordinates),
    "closed roads": with_matrix(PLAIN, CLOSED_ROADS, PLAIN.coordinates),
    "truncated": replace(PLAIN, distances=Convention.TRUNC1),
    "great circle": replace(
        PLAIN,
        distances=Convention.GREAT_CIRCLE,
        coordinates=PLAIN.coordinates / 1000 + [5, 52],
        is_geographic=True,
    ),
}


def assert_sound(result, instance):
    assert result.status is Status.SOLVED, result.reason
    if instance.customer_count == 25 and instance.demands.any():
        one_each = sum(instance.lengths(0, range(26)) + instance.lengths(range(26), 0))
        vehicles = 25_000 if instance.objective is Objective.VEHICLES_FIRST else 0
        assert result.cost < (one_each + vehicles) / 2
    if result.trace:
        assert result.trace[-1].cost == pytest.approx(result.cost, rel=1e-5)
        assert all(a.cost > b.cost and a.seconds <= b.seconds for a, b in pairwise(result.trace))


def test_finds_the_optimum_of_four_customers(name, cross):
    assert run(name, cross).cost == 68


def test_one_customer_gets_the_way_there_and_back(name, cross):
    instance = replace(cross, demands=cross.demands[:2], coordinates=cross.coordinates[:2])
    result = run(name, instance)
    assert (result.solution.routes, result.cost) == (((1,),), 20)


def test_a_tenth_and_two_tenths_fit_three_tenths(name, cross):
    result = run(name, replace(cross, demands=np.array([0, 0.1, 0.2, 0.1, 0.2]), capacity=0.3))
    assert result.cost == 68


def test_a_hair_over_capacity_does_not_fit(name, cross):
    """So small an excess is beneath the penalties of two peers, which then find nothing."""
    result = run(name, replace(cross, demands=cross.demands * (1 + 1e-9)))
    assert result.cost == 80 or (name in ("pyvrp", "hgs") and result.status is Status.NO_SOLUTION)


def test_lengths_below_one_are_not_truncated(name, cross):
    small = replace(cross, distances=Convention.EXACT, coordinates=cross.coordinates / 100)
    assert run(name, small).cost == pytest.approx(0.4 + 0.2 * math.sqrt(2))


def test_one_way_streets_are_followed_or_declined(name, cross):
    ring = np.where(np.roll(np.eye(5), -1, axis=1), 1.0, 50) * (1 - np.eye(5))
    result = run(name, with_matrix(replace(cross, capacity=20), ring))
    if result.status is Status.DECLINED:
        assert "asymmetric" in result.reason or "coordinates" in result.reason
    else:
        assert (result.solution.routes, result.cost) == (((4, 3, 2, 1),), 5)


@pytest.mark.parametrize("case", EVERYONE_SOLVES)
def test_solves(name, case):
    assert_sound(run(name, EVERYONE_SOLVES[case]), EVERYONE_SOLVES[case])


@pytest.mark.parametrize("case", SOLVED_OR_DECLINED)
def test_declines_rather_than_ignores(name, case):
    result = run(name, SOLVED_OR_DECLINED[case])
    if result.status is Status.DECLINED:
        assert result.reason
    else:
        assert_sound(result, SOLVED_OR_DECLINED[case])


def test_too_small_a_fleet_is_no_solution_and_no_crash(name):
    unpackable = scattered(3, demands=np.array([0.0, 3, 4, 5]), capacity=6, fleet_limit=2)
    for instance in unpackable, replace(PLAIN, fleet_limit=2):
        assert run(name, instance).status in (Status.DECLINED, Status.NO_SOLUTION)


def test_same_seed_and_iterations_give_the_same_routes(name):
    """And the seed matters exactly when the solver says so."""
    solver, instance, budget = find_solver(name), scattered(60), Budget(iterations=5)
    first, again, *others = (run(name, instance, budget, seed) for seed in (0, 0, 1, 2, 3))
    if Trait.ITERATIONS not in solver.supports:
        assert first.status is Status.DECLINED
        return
    assert first.solution is not None
    assert first.solution == again.solution
    assert any(other.solution != first.solution for other in others) == solver.is_seeded
