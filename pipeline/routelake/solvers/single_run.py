"""One long annealing run, for budgets too short for a population. Threads take a region each."""

import numpy as np

from routelake.search.annealing import PRICES, Annealer
from routelake.search.fleet import only_routes, route_count
from routelake.search.network import Walk
from routelake.solvers.crew import Crew, Heats

_REGION_ROUNDS = 30
_FEWEST_ROUTES_IN_REGION = 4


def anneal_once(crew: Crew, start: Walk, heats: Heats, seed: int) -> None:
    """Spend the budget on cooling one solution."""
    whole, begun = crew.annealers[0], crew.pacer.spent
    if begun >= 1:
        return
    whole.set_prices(*crew.scales.price_floors)
    whole.load(start)
    if len(crew.annealers) > 1:
        _anneal_regions(crew, whole.current_walk(), heats, np.random.RandomState(seed))
        return
    customers = np.arange(1, whole.network.customer_count + 1, dtype=np.int32)
    crew.cool([customers], (begun, 1.0), heats, 1.0)
    if whole.best_cost is not None:
        crew.offer(whole.best_cost, whole.best_walk())


def _anneal_regions(crew: Crew, walk: Walk, heats: Heats, random: np.random.RandomState) -> None:
    """Cut the routes into regions anew in each round, so that no border stays."""
    network, begun = crew.annealers[0].network, crew.pacer.spent
    # Routes get new numbers in each round, so their prices travel with their customers.
    prices = np.tile(crew.scales.price_floors, (network.customer_count + 1, 1))
    for until in np.linspace(begun, 1, _REGION_ROUNDS + 1)[1:].tolist():
        if crew.pacer.spent >= until:
            continue
        parts = _regions(crew, walk, random)
        spare = _shares(network.fleet_limit - route_count(walk), len(parts))
        surplus = _shares(route_count(walk) - network.fleet_minimum, len(parts))
        for index, part in enumerate(parts):
            routes = route_count(part)
            region = network._replace(
                fleet_limit=routes + spare[index], fleet_minimum=max(0, routes - surplus[index])
            )
            annealer = Annealer(region, crew.annealers[index].trial.stream)
            annealer.set_prices(*crew.scales.price_floors)
            annealer.load(part, completes=False)
            first_customers = part[np.flatnonzero(part[:-1] == 0) + 1]
            for column, name in enumerate(PRICES):
                annealer.trial.accounts[name][:routes] = prices[first_customers, column]
            crew.annealers[index] = annealer
        customers = [np.sort(part[part > 0]) for part in parts]
        crew.cool(customers, (begun, 1.0), heats, until, in_parts=True)
        working = crew.annealers[: len(parts)]
        for annealer, own in zip(working, customers, strict=True):
            accounts = annealer.trial.accounts[annealer.routes.nodes["route"][own]]
            prices[own] = np.column_stack([accounts[name] for name in PRICES])
        walk = _joined([annealer.current_walk() for annealer in working])
        costs = [each.best_cost for each in working if each.best_cost is not None]
        if len(costs) == len(parts):
            crew.offer(sum(costs), _joined([each.best_walk() for each in working]))


def _regions(crew: Crew, walk: Walk, random: np.random.RandomState) -> list[Walk]:
    """Slabs of routes, across the line between two random customers."""
    instance, depots = crew.encoding.instance, np.flatnonzero(walk == 0)
    middles = walk[(depots[:-1] + depots[1:]) // 2]
    one, other = random.permutation(middles)[[0, -1]]
    order = np.argsort(
        instance.lengths(one, middles) - instance.lengths(other, middles), kind="stable"
    )
    count = max(1, min(len(crew.annealers), len(order) // _FEWEST_ROUTES_IN_REGION))
    return [only_routes(walk, routes) for routes in np.array_split(order, count)]


def _shares(total: int, count: int) -> list[int]:
    return [(total + index) // count for index in range(count)]


def _joined(walks: list[Walk]) -> Walk:
    return np.concatenate([walks[0], *(walk[1:] for walk in walks[1:])])
