"""The books that annealing keeps, against a full recost."""

from dataclasses import replace

import numpy as np
from hypothesis import given

from routelake.problem.distances import Convention
from routelake.problem.solution import Solution
from routelake.problem.verifier import verify
from routelake.search import network as network_module
from routelake.search.annealing import Annealer
from routelake.search.chance import new_stream
from routelake.search.fleet import route_count, within_fleet
from routelake.search.scales import Scales
from search_cases import keeps_limits, random_start, read_routes, seeds, total_cost, varied
from solver_cases import scattered


def started(instance, seed):
    encoding, walk = random_start(instance, seed)
    annealer, scales = (
        Annealer(encoding.network, new_stream(seed)),
        Scales.of(encoding.network, walk),
    )
    annealer.set_prices(*scales.price_floors)
    annealer.load(walk)
    return encoding, annealer, scales, np.arange(1, instance.customer_count + 1, dtype=np.int32)


def priced_cost(network, routes, accounts):
    cost = total_cost(network.outward, routes)
    for route, account in zip(routes, accounts, strict=False):
        duration = total_cost(network.outward, [route]) + network.service_times[route].sum()
        cost += account["load_price"] * max(0, network.demands[route].sum() - network.capacity)
        cost += account["length_price"] * max(0, duration - network.length_limit)
    return cost


@given(seeds)
def test_totals_and_the_best_equal_a_full_recost(seed):
    encoding, annealer, scales, customers = started(varied(seed, may_be_asymmetric=True), seed)
    network, lowest = encoding.network, annealer.best_cost
    for _ in range(40):
        annealer.run(scales.burst(1, (3, 3), 4), customers)
        routes = read_routes(network, annealer.routes)
        broken = sum(not keeps_limits(network, route) for route in routes)
        expected = total_cost(network.outward, routes), broken, sum(map(bool, routes))
        assert annealer.tally[["travel", "infeasible", "used"]].item() == expected
        lowest = lowest if broken else min(lowest, expected[0])
    best = Solution.from_walk(annealer.best_walk())
    assert annealer.best_cost == lowest == total_cost(network.outward, best.routes)
    assert verify(encoding.instance, best).feasible


@given(seeds)
def test_without_heat_the_priced_cost_never_rises(seed):
    """So each insertion is judged by its true cost, and a rejected trial is undone."""
    encoding, annealer, scales, customers = started(varied(seed, may_be_asymmetric=True), seed)
    network, changes = encoding.network, []
    for _ in range(40):
        prices = annealer.trial.accounts.copy()
        old = priced_cost(network, read_routes(network, annealer.routes), prices)
        annealer.run(scales.burst(1, (1e-15, 1e-15), 4), customers)
        changes.append(priced_cost(network, read_routes(network, annealer.routes), prices) - old)
    assert min(changes) < 0
    assert max(changes) < 100  # whole-number penalties, against edges of 10^9


@given(seeds)
def test_a_missing_customer_goes_to_its_cheapest_place(seed):
    instance = scattered(12, seed, capacity=1000)
    encoding, annealer, _, _ = started(instance, seed)
    lengths, (route,) = encoding.network.outward, Solution.from_walk(annealer.best_walk()).routes
    rest, costs = list(route[1:]), []
    for _ in range(5):  # a blink may miss it once
        annealer.load(Solution.of([rest]).walk())
        costs.append(annealer.best_cost)
    options = [[[*rest[:at], route[0], *rest[at:]]] for at in range(12)] + [[rest, route[:1]]]
    assert min(costs) == min(total_cost(lengths, option) for option in options)


def test_computed_lengths_give_the_same_search_as_a_matrix(monkeypatch):
    def best_after_annealing():
        _, annealer, scales, customers = started(scattered(80, distances=Convention.EXACT), 0)
        annealer.run(scales.burst(3000, (1, 0.05), 80), customers)
        return annealer.network.has_matrix, annealer.best_walk().tolist()

    stored = best_after_annealing()
    monkeypatch.setattr(network_module, "LARGEST_MATRIX", 0)
    monkeypatch.setattr(
        "search_cases.keeps_limits", lambda net, r: net.demands[r].sum() <= net.capacity
    )
    assert (stored[0], best_after_annealing()) == (True, (False, stored[1]))


def test_surplus_routes_are_dissolved():
    instance = scattered(60, 3, capacity=14)
    fewest = int(np.ceil(instance.demands.sum() / instance.capacity))
    encoding, walk = random_start(replace(instance, fleet_limit=fewest), 0)
    assert route_count(walk) > fewest
    walk = within_fleet(encoding.network, walk, new_stream(0), lambda done: done < 10**6)
    assert verify(encoding.instance, Solution.from_walk(walk)).feasible
