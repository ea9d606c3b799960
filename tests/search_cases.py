"""Random instances in the search core's own form, and slow ways to read that form back."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from routelake.problem.distances import Convention
from routelake.problem.solution import Solution
from routelake.search.network import encode
from solver_cases import scattered, with_matrix

seeds = st.integers(0, 10**6)


def varied(seed, customers=18, *, may_be_asymmetric=False):
    """By seed: plain, with a length limit and service times, or with a lumpy matrix."""
    instance, random = scattered(customers, seed), np.random.default_rng(seed)
    if seed % 3 == 1:
        service = np.concatenate([[0.0], random.integers(0, 10, customers)])
        changes = {"route_length_limit": 320.0, "service_times": service}
        return replace(instance, distances=Convention.EXACT, **changes)
    if seed % 3 == 2:
        lumps = random.integers(0, 30, (customers + 1, customers + 1))
        lumps = lumps if may_be_asymmetric else lumps + lumps.T
        matrix = (instance.full_matrix() + lumps) * (1 - np.eye(customers + 1))
        return with_matrix(instance, matrix, instance.coordinates)
    return instance


def random_start(instance, seed):
    """An encoding, and a poor but feasible walk in it."""
    encoding = encode(instance, 64)
    routes = [[]]
    for customer in np.random.default_rng(seed).permutation(instance.customer_count) + 1:
        if not keeps_limits(encoding.network, [*routes[-1], customer]):
            routes.append([])
        routes[-1].append(customer)
    return encoding, Solution.of(routes).walk()


def route_cost(costs, route):
    return sum(int(costs[tail, head]) for tail, head in pairwise([0, *route, 0]))


def total_cost(costs, routes):
    return sum(route_cost(costs, route) for route in routes)


def keeps_limits(network, route):
    duration = route_cost(network.outward, route) + network.service_times[list(route)].sum()
    load = network.demands[list(route)].sum()
    return load <= network.capacity and duration <= network.length_limit


def read_routes(network, state):
    """Follow the links of every route slot, checking each stored number on the way."""
    count, found = network.customer_count, []
    for number in range(state.no_route):
        route, node = [], count + 1 + number
        while True:
            following = int(state.nodes["after"][node])
            leg = network.outward[node * (node <= count), following * (following <= count)]
            assert state.nodes["before"][following] == node
            assert state.nodes["route"][node] == number
            assert state.nodes["leg_out"][node] == state.nodes["leg_in"][following] == leg
            if following > count:
                break
            route.append(node := following)
        sums = network.demands[route].sum(), network.service_times[route].sum()
        expected = sums[0], route_cost(network.outward, route), sums[1], len(route)
        assert state.totals[number].item() == expected
        found.append(route)
    assert sorted(customer for route in found for customer in route) == list(range(1, count + 1))
    return found
