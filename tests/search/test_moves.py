"""Each move's gain against a full recost, and each search against trying everything."""

from itertools import combinations, permutations

import numpy as np
from hypothesis import given

from routelake.search.cross_exchange import apply_exchange, best_exchange
from routelake.search.ejection_chain import apply_chain, best_chain, new_links
from routelake.search.lin_kernighan import new_reversals, tidy_route
from routelake.search.neighbourhood import new_workspace, note_route
from routelake.search.routes import load_walk, new_routes
from search_cases import (
    keeps_limits,
    random_start,
    read_routes,
    route_cost,
    seeds,
    total_cost,
    varied,
)
from solver_cases import scattered


def prepared(instance, seed):
    encoding, walk = random_start(instance, seed)
    network = encoding.network
    state = new_routes(network, np.count_nonzero(walk == 0) - 1)
    load_walk(network, state, walk)
    space = new_workspace(state)
    for route in range(state.no_route):
        note_route(network, state, space, route)
    return network, state, space


def penalised(network, seed):
    extra = np.triu(np.random.default_rng(seed).integers(0, 3, network.outward.shape), 1)
    return network.outward + (extra + extra.T) * (network.outward.max() // 20)


def assert_gains(network, state, costs, old_routes, gain):
    routes = read_routes(network, state)
    assert total_cost(costs, old_routes) - total_cost(costs, routes) == gain > 0
    assert all(keeps_limits(network, route) for route in routes)


@given(seeds)
def test_an_exchange_gains_what_it_says(seed):
    network, state, space = prepared(varied(seed), seed)
    costs, made = penalised(network, seed), 0
    for customer in [*range(1, 19)] * 2:
        routes, move = (
            read_routes(network, state),
            best_exchange(network, state, space, costs, customer),
        )
        if move.gain:
            apply_exchange(network, state, space, move)
            assert_gains(network, state, costs, routes, move.gain)
            made += 1
    assert made


@given(seeds)
def test_exchanges_leave_no_gaining_swap_of_tails(seed):
    network, state, space = prepared(scattered(14, seed), seed)
    costs = network.outward
    while moves := [
        move for c in range(1, 15) if (move := best_exchange(network, state, space, costs, c)).gain
    ]:
        apply_exchange(network, state, space, moves[0])
    for one, other in permutations(filter(None, read_routes(network, state)), 2):
        for second in (other, other[::-1]):
            # The search starts from edges between customers, so cuts at the depot are left out.
            for i in range(1, len(one)):
                for j in range(1, len(second)):
                    swapped = [one[:i] + second[j:], second[:j] + one[i:]]
                    if all(keeps_limits(network, route) for route in swapped):
                        assert total_cost(costs, swapped) >= total_cost(costs, [one, other])


def test_a_chain_gains_what_it_says_at_every_depth():
    depths = set()
    for seed in range(45):
        network, state, space = prepared(varied(seed, 24), seed)
        costs, links = penalised(network, seed), new_links()
        for customer in range(1, 25):
            routes = read_routes(network, state)
            if (last := best_chain(network, state, costs, links, customer)) >= 0:
                apply_chain(network, state, space, links, last)
                assert_gains(network, state, costs, routes, links["gain"][last])
                depths.add(links["depth"][last])
    assert depths == {1, 2, 3}


@given(seeds)
def test_tidying_saves_what_it_says_and_leaves_no_gaining_reversal(seed):
    network, state, space = prepared(scattered(16, seed, capacity=1000), seed)
    for customer in range(1, 17):
        space.moved_customers.is_listed[customer] = True
    costs, routes = network.outward, read_routes(network, state)
    while saved := tidy_route(network, state, space, costs, new_reversals(), 0, 0):
        assert_gains(network, state, costs, routes, saved)
        routes = read_routes(network, state)
    (route,) = routes
    for i, j in combinations(range(1, 16), 2):
        reversed_inside = route[:i] + route[i:j][::-1] + route[j:]
        assert route_cost(costs, reversed_inside) >= route_cost(costs, route)
