"""Counting and choosing a walk's routes, and bringing it within the fleet limit."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from routelake.search.annealing import Annealer, edge_lengths
from routelake.search.chance import Stream
from routelake.search.network import Network, Walk
from routelake.search.scales import Scales

_BURST = 500
_PRICE_PUSH = 1.02


def route_count(walk: Walk) -> int:
    return int(np.count_nonzero(walk == 0)) - 1


def only_routes(walk: Walk, routes: NDArray[np.intp]) -> Walk:
    """The part of a walk that the routes with these numbers make up."""
    return np.append(walk[:-1][np.isin(_route_of_step(walk), routes)], np.int32(0))


def without_surplus_routes(network: Network, walk: Walk) -> Walk:
    """Leave out the lightest routes, and their customers, until the fleet is enough."""
    surplus = route_count(walk) - network.fleet_limit
    if surplus <= 0:
        return walk
    loads = np.bincount(_route_of_step(walk), network.demands[walk[:-1]])
    return only_routes(walk, np.argsort(loads, kind="stable")[surplus:])


def keeps_length_limit(network: Network, walk: Walk) -> bool:
    """Savings may break it with a lone customer whose direct way is longer than a detour."""
    steps = edge_lengths(network, walk) + network.service_times[walk[1:]]
    durations = np.add.reduceat(steps, np.flatnonzero(walk[:-1] == 0))
    return bool(durations.max() <= network.length_limit)


def within_fleet(
    network: Network, walk: Walk, stream: Stream, may_go_on: Callable[[int], bool]
) -> Walk | None:
    """A savings walk if it keeps all limits, or else the first that annealing finds from it."""
    if route_count(walk) <= network.fleet_limit and keeps_length_limit(network, walk):
        return walk
    scales, annealer = Scales.of(network, walk), Annealer(network, stream)
    annealer.set_prices(*scales.price_floors)
    annealer.load(without_surplus_routes(network, walk))
    customers = np.arange(1, network.customer_count + 1, dtype=np.int32)
    bursts = 0
    while annealer.best_cost is None and may_go_on(bursts * _BURST):
        bursts += 1
        annealer.raise_prices(_PRICE_PUSH)
        annealer.run(scales.burst(_BURST, (0.3, 0.3), len(customers)), customers)
    return None if annealer.best_cost is None else annealer.best_walk()


def _route_of_step(walk: Walk) -> NDArray[np.intp]:
    return np.cumsum(walk[:-1] == 0) - 1
