import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from routelake.problem.distances import Convention
from routelake.problem.instance import Instance, Objective
from routelake.problem.solution import Solution
from routelake.problem.verifier import verify

PAIRS = Solution.of([[1, 2], [3, 4]])


def naive_verdict(instance, routes):
    """Cost and feasibility in whole numbers, so that no tolerance is involved."""
    customers = sorted(node for route in routes for node in route)
    is_feasible = customers == list(range(1, len(instance.demands)))
    is_feasible &= instance.fleet_minimum <= len(routes) <= instance.fleet_limit
    cost = 0
    for route in routes:
        length, clock = 0, instance.time_windows[0][0]
        for tail, head in pairwise([0, *route, 0]):
            leg = int(math.dist(instance.coordinates[tail], instance.coordinates[head]) + 0.5)
            cost += leg
            length += leg + instance.service_times[head]
            clock = max(clock + instance.service_times[tail] + leg, instance.time_windows[head][0])
            is_feasible &= clock <= instance.time_windows[head][1]
        is_feasible &= length <= instance.route_length_limit
        is_feasible &= sum(instance.demands[node] for node in route) <= instance.capacity
    return cost, is_feasible


def random_case(random):
    def per_node(high):
        return np.concatenate([[0.0], random.integers(0, high, 5)])

    opens = per_node(12)
    instance = Instance(
        name="random",
        demands=per_node(5),
        capacity=9,
        distances=Convention.ROUND,
        coordinates=random.integers(0, 8, (6, 2)).astype(float),
        fleet_limit=3,
        fleet_minimum=2,
        route_length_limit=23,
        service_times=per_node(3),
        time_windows=np.column_stack([opens, opens + random.integers(5, 60, 6)]),
    )
    order = random.permutation(5) + 1 if random.random() < 0.9 else random.integers(1, 6, 5)
    return instance, Solution.of(np.split(order, np.flatnonzero(random.random(5) < 0.4)))


def test_the_verifier_agrees_with_a_naive_one():
    random, outcomes = np.random.default_rng(0), []
    for _ in range(1500):
        instance, solution = random_case(random)
        verdict = verify(instance, solution)
        assert (verdict.cost, verdict.feasible) == naive_verdict(instance, solution.routes)
        outcomes.append(verdict.feasible)
    assert 0.1 < np.mean(outcomes) < 0.9


@pytest.mark.parametrize(
    ("changes", "routes", "violation"),
    [
        ({}, [[1, 2], [3]], "customers not visited: 4"),
        ({}, [[1, 2], [3, 4], [1]], "customers visited more than once: 1"),
        ({}, [[1], [2, 3, 4]], "route 2 carries 15, over the capacity of 10"),
        ({"ids": tuple("dabce")}, [[1, 2], [3]], "customers not visited: e"),
        ({"fleet_limit": 2}, [[1], [2], [3, 4]], "3 routes, but the fleet has 2 vehicles"),
        ({"fleet_minimum": 3}, PAIRS.routes, "2 routes, but the instance fixes the fleet at 3"),
        (
            {"route_length_limit": 33},
            [[1], [2], [3, 4]],
            "route 3 has length 34, over the limit of 33",
        ),
    ],
)
def test_each_violation_is_named(cross, changes, routes, violation):
    assert verify(replace(cross, **changes), Solution.of(routes)).violations == (violation,)


@pytest.mark.parametrize("stranger", [0, -1, 5])
def test_an_unknown_customer_leaves_no_cost(cross, stranger):
    verdict = verify(cross, Solution.of([[1, 2, stranger], [3, 4]]))
    assert (verdict.cost, verdict.feasible) == (None, False)


def test_service_counts_towards_the_limit_but_not_the_cost(cross):
    instance = replace(cross, service_times=np.array([0.0, 1, 1, 1, 1]), route_length_limit=36)
    assert (verify(instance, PAIRS).cost, verify(instance, PAIRS).feasible) == (68, True)
    assert not verify(replace(instance, route_length_limit=35), PAIRS).feasible


def test_tenths_fit_but_the_least_overload_does_not(cross):
    tenths = replace(cross, demands=np.array([0, 0.1, 0.2, 0.1, 0.2]), capacity=0.3)
    assert verify(tenths, PAIRS).feasible
    assert not verify(replace(tenths, capacity=0.3 - 1e-9), PAIRS).feasible


def test_arcs_cost_by_direction_and_vehicles_cost_1000(cross):
    matrix = np.triu(np.ones((5, 5)), 1) + 10 * np.tri(5, k=-1)
    one_way = replace(cross, distances=Convention.EXPLICIT, matrix=matrix)
    assert verify(one_way, PAIRS).cost == 24
    assert verify(one_way, Solution.of([[2, 1], [3, 4]])).cost == 33
    assert verify(replace(cross, objective=Objective.VEHICLES_FIRST), PAIRS).cost == 2068
