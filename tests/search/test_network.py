"""Whole-number lengths, neighbours, savings and random numbers, against obvious versions."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given

from routelake.problem.distances import Convention
from routelake.problem.solution import Solution
from routelake.search import neighbours, network
from routelake.search.annealing import edge_lengths
from routelake.search.chance import below, new_stream, uniform
from routelake.search.network import encode
from routelake.search.savings import savings_walk
from search_cases import keeps_limits, seeds, total_cost, varied
from solver_cases import scattered, with_matrix

FROM_POSITIONS = [convention for convention in Convention if convention != "explicit"]


@pytest.mark.parametrize("largest_matrix", [0, 100])
@pytest.mark.parametrize("convention", FROM_POSITIONS)
def test_lengths_are_the_instances_rounded_up(convention, largest_matrix, monkeypatch):
    monkeypatch.setattr(network, "LARGEST_MATRIX", largest_matrix)
    instance = scattered(40, distances=convention, is_geographic=convention == "great-circle")
    encoding = encode(instance, 5)
    assert encoding.network.has_matrix == bool(largest_matrix)
    walk = np.random.default_rng(0).integers(0, 41, 3000).astype(np.int32)
    true = instance.lengths(encoding.order[walk[:-1]], encoding.order[walk[1:]])
    excess = edge_lengths(encoding.network, walk) - true * encoding.unit
    assert excess.min() > -1e-3
    assert excess.max() < (1 if convention in ("exact", "great-circle") else 1e-3)


def test_closed_roads_do_not_cost_open_ones_their_precision():
    matrix = scattered(9).full_matrix() / 8
    matrix[1, 2] = matrix[2, 1] = 1e14
    encoding = encode(with_matrix(scattered(9), matrix), 5)
    assert np.array_equal(encoding.network.outward[0] / encoding.unit, matrix[0])


@pytest.mark.parametrize("largest_scan", [0, 100])
def test_neighbours_are_the_nearest_even_among_twins(largest_scan, monkeypatch):
    monkeypatch.setattr(neighbours, "_LARGEST_SCAN", largest_scan)
    instance = scattered(60, distances=Convention.EXACT)
    instance.coordinates[10:25] = instance.coordinates[0]
    lengths = instance.full_matrix()
    for node, row in enumerate(neighbours.nearest_customers(instance, 8)):
        others = [other for other in range(1, 61) if other != node]
        assert len(set(row) & set(others)) == 8
        assert lengths[node, row].tolist() == sorted(lengths[node, others])[:8]


def test_the_locality_order_steps_between_adjacent_cells():
    grid = np.array([[0.0, 0]] + [[x, y] for x in range(8) for y in range(8)])
    order = neighbours.locality_order(scattered(64, coordinates=grid))
    assert sorted(order) == list(range(65))
    assert (np.abs(np.diff(grid[order[1:]], axis=0)).sum(axis=1) == 1).all()


def obvious_savings(net):
    lengths, customers = net.outward, range(1, net.customer_count + 1)
    routes = [[customer] for customer in customers]
    savings = {
        (i, j): lengths[i, 0] + lengths[0, j] - lengths[i, j] for i, j in permutations(customers, 2)
    }
    for i, j in sorted((pair for pair in savings if savings[pair] >= 0), key=lambda p: -savings[p]):
        first, second = (next(route for route in routes if end in route) for end in (i, j))
        head = first[::-1] if net.is_symmetric and first[0] == i else first
        tail = second[::-1] if net.is_symmetric and second[-1] == j else second
        if first is not second and (head[-1], tail[0]) == (i, j) and keeps_limits(net, head + tail):
            routes = [route for route in routes if route not in (first, second)] + [head + tail]
    return routes


@given(seeds)
def test_savings_equals_the_textbook_version(seed):
    instance = varied(seed, may_be_asymmetric=True)
    # Ties may be broken either way, so there must be none.
    noise = np.random.default_rng(seed).random((19, 19)) / 100
    matrix = instance.full_matrix() + (noise + noise.T) * (1 - np.eye(19))
    net = encode(with_matrix(instance, matrix), 18).network
    routes, expected = Solution.from_walk(savings_walk(net)).routes, obvious_savings(net)
    assert sorted(map(sorted, routes)) == sorted(map(sorted, expected))
    assert total_cost(net.outward, routes) == total_cost(net.outward, expected)


def test_savings_stops_at_a_fixed_fleet():
    net = encode(replace(scattered(20), fleet_minimum=9), 19).network
    assert len(Solution.from_walk(savings_walk(net)).routes) == 9


def test_random_numbers_are_even_and_streams_differ():
    stream = new_stream(1, 2)
    assert np.bincount([below(stream, 5) for _ in range(10_000)]) == pytest.approx(
        [2000] * 5, abs=150
    )
    assert np.mean([uniform(stream) for _ in range(10_000)]) == pytest.approx(0.5, abs=0.01)
    assert len({uniform(new_stream(a, b)) for a in range(30) for b in range(30)}) == 900
