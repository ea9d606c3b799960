"""What routelake-plain promises beyond the contract of every solver."""

import math
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from routelake.generate.uchoa import generate
from routelake.problem.solution import Solution
from routelake.search.network import encode
from routelake.solvers.attempt import Status, attempt
from routelake.solvers.contract import Budget, Request
from routelake.solvers.plain import PLAIN, PlainParameters
from routelake.solvers.registry import find_solver
from search_cases import varied
from solver_cases import optimum, run, scattered, with_matrix

MEDIUM = generate(150, 5, 0, route_size=2, demand=4)


def solve(instance, iterations=20_000, population=0, **options):
    request = Request(Budget(iterations=iterations), **options)
    return attempt(PLAIN, instance, request, PlainParameters(population=population))


@pytest.mark.parametrize("seed", range(6))
def test_finds_the_optimum_under_every_kind_of_constraint(seed):
    instance = replace(varied(seed, 5, may_be_asymmetric=True), capacity=12)
    if seed >= 3:
        instance = replace(instance, fleet_limit=4, fleet_minimum=4)
    assert solve(instance, 5000).cost == pytest.approx(optimum(instance))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("population", [1, 6])
def test_repeats_itself_and_beats_savings_on_any_number_of_threads(population, threads):
    fewest = math.ceil(MEDIUM.demands.sum() / MEDIUM.capacity)
    instance = replace(MEDIUM, fleet_limit=fewest + 1, fleet_minimum=fewest)
    first, again = (solve(instance, 60_000, population, threads=threads) for _ in range(2))
    assert first.solution == again.solution
    assert first.cost < 0.99 * run("cw64-ps", MEDIUM).cost
    assert first.trace[-1].cost == first.cost
    assert first.trace[-1].iteration <= 60_000


@pytest.mark.parametrize("population", [1, 6])
def test_a_warm_start_is_where_it_begins_and_is_never_lost(population):
    good = solve(MEDIUM, 150_000)
    warm = solve(MEDIUM, 2000, population, start=good.solution)
    assert warm.trace[0].cost == good.cost
    assert warm.cost <= good.cost < solve(MEDIUM, 2000, population).cost


def test_a_poor_warm_start_is_improved():
    one_each = Solution.of([customer] for customer in range(1, 151))
    assert solve(MEDIUM, start=one_each).cost < run("cw64-ps", MEDIUM).cost


@pytest.mark.parametrize("name", ["routelake", "kgls"])
def test_ctrl_c_returns_the_best_so_far(name):
    solver, costs = find_solver(name), []

    def interrupt(_, cost):
        costs.append(cost)
        os.kill(os.getpid(), signal.SIGINT)

    request = Request(Budget(seconds=3600), on_progress=interrupt)
    result = attempt(solver, MEDIUM, request, solver.parameters())
    assert (result.status, result.was_interrupted) == (Status.SOLVED, True)
    assert result.cost <= costs[0]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_large_instance_has_no_matrix_and_improves():
    instance = generate(2500, 5, 0)
    assert encode(instance, 8).network.outward.size == 0
    result = solve(instance, 50_000)
    assert result.cost < result.trace[0].cost


def test_a_short_run_on_long_routes_ends_feasible_and_not_at_its_start():
    instance = generate(4000, 77, 0, depot=3, layout=3, demand=2, route_size=6)
    result = solve(replace(instance, capacity=instance.capacity * 2), 240_000)
    assert result.cost < 0.99 * result.trace[0].cost


def test_regions_do_not_keep_a_route_each():
    instance = scattered(40, capacity=1000)
    one_each = Solution.of([customer] for customer in range(1, 41))
    assert len(solve(instance, population=1, threads=8, start=one_each).solution.routes) == 1


WARM_UP_THEN_SOLVE = """
import gc, sys
from numba.core.dispatcher import Dispatcher
from routelake.generate.uchoa import generate
from routelake.solvers.contract import Budget
from routelake.solvers.registry import find_solver
from search_cases import varied
from solver_cases import run, scattered

def loaded():
    kernels = (each for each in gc.get_objects() if isinstance(each, Dispatcher))
    return {(kernel.__name__, str(types)) for kernel in kernels for types in kernel.signatures}

find_solver(sys.argv[1]).warm_up(scattered(1, fleet_limit=1))
ready = loaded()
unlike = [scattered(30, fleet_limit=6), scattered(1), generate(2100, 1, 0)]
for instance in [*unlike, *map(varied, range(3))]:
    run(sys.argv[1], instance, Budget(iterations=8000))
assert loaded() == ready, {name for name, _ in loaded() - ready}
"""


@pytest.mark.parametrize("name", ["routelake", "kgls", "cw64-ps"])
def test_nothing_compiles_once_the_clock_runs(name):
    tests = Path(__file__).parents[1]
    subprocess.run([sys.executable, "-c", WARM_UP_THEN_SOLVE, name], cwd=tests, check=True)


@pytest.mark.parametrize("name", ["routelake", "gls", "kgls", "cw64-ps"])
class TestAwkwardInstances:
    def test_everything_at_the_depot(self, name):
        assert run(name, scattered(9, coordinates=np.full((10, 2), 0.3))).cost == 0

    @pytest.mark.parametrize("customers", [300, 1600])
    def test_hundreds_at_one_address_fill_their_vehicles(self, name, customers):
        places = np.array([[0.0, 0]] + [[3, 4]] * customers)
        demands = np.minimum(np.arange(customers + 1.0), 1)
        instance = scattered(customers, coordinates=places, demands=demands, capacity=10)
        assert run(name, instance).cost <= 1.1 * customers

    def test_a_customer_in_reach_only_by_way_of_others_is_never_left_alone(self, name):
        matrix = np.full((4, 4), 2.0) - 2 * np.eye(4)
        matrix[0, 3] = matrix[3, 0] = 50
        instance = scattered(3, demands=np.array([0.0, 1, 1, 1]), route_length_limit=10)
        result = run(name, with_matrix(instance, matrix, instance.coordinates))
        assert result.cost == 8 or (name, result.status) == ("cw64-ps", Status.NO_SOLUTION)


def test_a_closed_one_way_road_costs_no_precision():
    instance = scattered(6, 1)
    matrix = instance.full_matrix()
    matrix[1, np.argsort(matrix[1, 2:])[0] + 2] = 1e12
    instance = with_matrix(instance, matrix)
    result = solve(instance)
    assert result.cost == result.trace[-1].cost == optimum(instance)


def test_guided_search_improves_a_single_route():
    instance = scattered(120, capacity=1000)
    first, later = (run("kgls", instance, Budget(iterations=count)) for count in (0, 5000))
    assert later.cost < first.cost
