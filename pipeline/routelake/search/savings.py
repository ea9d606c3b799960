"""Clarke and Wright's parallel savings (1964), over the network's neighbour lists."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from routelake.search.compiler import inlined, kernel
from routelake.search.network import Network, Walk, Wholes, length, neighbour_of
from routelake.search.routes import fits


class Chains(NamedTuple):
    """Routes under construction. Totals are valid at the two ends of each chain."""

    links: NDArray[np.int32]
    other_end: NDArray[np.int32]
    loads: Wholes
    durations: Wholes


def savings_walk(network: Network, *, demand_weight: float = 0.0) -> Walk:
    """Join routes end to end, largest saving first, while the limits allow.

    A `demand_weight` of 1 gives Arnold and Sörensen's variant, which joins heavy customers early
    and so needs fewer routes. The result may have more routes than the fleet has vehicles.
    """
    tails, heads, savings = _candidate_joins(network)
    scores = savings / max(savings.max(initial=0), 1)
    if demand_weight:
        heaviest_pair = max(np.sort(network.demands)[-2:].sum(), 1)
        scores += demand_weight * (network.demands[tails] + network.demands[heads]) / heaviest_pair
    order = np.argsort(-scores, kind="stable")
    return _join(network, tails[order], heads[order], savings[order])


@kernel
def _candidate_joins(network: Network) -> tuple[Walk, Walk, Wholes]:
    room = network.neighbours.size * (1 if network.is_symmetric else 2)
    tails, heads = np.empty(room, np.int32), np.empty(room, np.int32)
    savings = np.empty(room, np.int64)
    count = 0
    for customer in range(1, network.customer_count + 1):
        for rank in range(network.neighbours.shape[1]):
            tail, head = customer, neighbour_of(network, customer, rank)
            if head < tail and _lists(network, head, tail):
                continue
            for _ in range(1 if network.is_symmetric else 2):
                apart = length(network, tail, 0) + length(network, 0, head)
                tails[count], heads[count] = tail, head
                savings[count] = apart - length(network, tail, head)
                count += savings[count] >= 0
                tail, head = head, tail
    return tails[:count], heads[:count], savings[:count]


@inlined
def _lists(network: Network, customer: int, other: int) -> bool:
    """Whether `other` is surely among the customer's neighbours; a tie leaves a harmless twin."""
    farthest = network.neighbours[customer, -1]
    return network.is_symmetric and (
        length(network, customer, other) < length(network, customer, farthest)
    )


@kernel
def _join(network: Network, tails: Walk, heads: Walk, savings: Wholes) -> Walk:
    size = network.customer_count + 1
    chains = Chains(
        np.zeros((size, 2), np.int32),
        np.empty(size, np.int32),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
    )
    for customer in range(size):
        round_trip = length(network, 0, customer) + length(network, customer, 0)
        chains.other_end[customer] = customer
        chains.loads[customer] = network.demands[customer]
        chains.durations[customer] = round_trip + network.service_times[customer]
    route_count = network.customer_count
    for index in range(len(tails)):
        if route_count > network.fleet_minimum:
            route_count -= _try_join(network, chains, tails[index], heads[index], savings[index])
    walk = np.zeros(size + route_count, np.int32)
    _unroll(network, chains, walk)
    return walk


@inlined
def _try_join(network: Network, chains: Chains, tail: int, head: int, saving: int) -> bool:
    # Side 0 is a customer's way in and side 1 its way out, unless routes may be turned round.
    tail_side = 0 if network.is_symmetric and chains.links[tail, 1] else 1
    head_side = 1 if network.is_symmetric and chains.links[head, 0] else 0
    first, last = chains.other_end[tail], chains.other_end[head]
    if chains.links[tail, tail_side] or chains.links[head, head_side] or first == head:
        return False
    load = chains.loads[tail] + chains.loads[head]
    duration = chains.durations[tail] + chains.durations[head] - saving
    if not fits(network, load, duration):
        return False
    chains.links[tail, tail_side], chains.links[head, head_side] = head, tail
    chains.other_end[first], chains.other_end[last] = last, first
    chains.loads[first] = chains.loads[last] = load
    chains.durations[first] = chains.durations[last] = duration
    return True


@inlined
def _unroll(network: Network, chains: Chains, walk: Walk) -> None:
    count = 1
    for first in range(1, network.customer_count + 1):
        if network.is_symmetric:
            is_end = chains.links[first, 0] == 0 or chains.links[first, 1] == 0
            is_start = is_end and first <= chains.other_end[first]
        else:
            is_start = chains.links[first, 0] == 0
        if is_start:
            previous, customer = 0, first
            while customer:
                walk[count] = customer
                count += 1
                onward = chains.links[customer, 0] + chains.links[customer, 1] - previous
                previous, customer = customer, onward
            count += 1
