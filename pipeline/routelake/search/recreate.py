"""Greedy reinsertion with blinks: each removed customer goes to its cheapest priced position.

The positions tried are beside its nearest neighbours and at the ends of the touched routes, so
an insertion takes the same time on any size of instance. A blink overlooks the nearest few.
"""

import numpy as np

from routelake.search.chance import below, uniform
from routelake.search.compiler import inlined, widened
from routelake.search.network import (
    LONGEST_EDGE,
    NO_LIMIT,
    Network,
    length,
    length_into,
    neighbour_of,
)
from routelake.search.routes import Routes, after, attach, before, depot_of, detach, route_of
from routelake.search.trial import Trial, cost_change, touch

_NEIGHBOURS = 9
_BLINK_CHANCE = 0.05
_LONGEST_BLINK = 4
_ROOMY_DRAWS = 4

# A key holds a value in its high bits and a node in its low bits, so one `min` picks both.
_NODE_BITS = 22
_NODE_MASK = 2**_NODE_BITS - 1
_NO_KEY = 2**63 - 1
_DEAREST = 4.0 * LONGEST_EDGE


@inlined
def queue_removed(network: Network, trial: Trial) -> None:
    """Order the removed at random, heaviest first, farthest first or nearest first, as 4:4:2:1."""
    count, queue, rule = trial.tally[0].removed, trial.queue, below(trial.stream, 11)
    for index in range(count):
        customer = widened(np.uint32(trial.removed[index]))
        if rule < 4:
            value = below(trial.stream, 2**30)
        elif rule < 8:
            value = (network.capacity - network.demands[customer]) >> 20 << 6
            value += below(trial.stream, 2**6)
        else:
            value = network.depot_lengths[customer] * (1 if rule == 10 else -1)
        queue[count + index] = value << _NODE_BITS | customer
    # Counting smaller keys has no branch to mispredict, which wins on lists this short.
    for index in range(count, 2 * count):
        rank = 0
        for other in range(count, 2 * count):
            rank += queue[np.uint32(other)] < queue[np.uint32(index)]
        queue[np.uint32(rank)] = queue[np.uint32(index)] & _NODE_MASK


@inlined
def offer_roomy_route(network: Network, routes: Routes, trial: Trial) -> None:
    """Touch the lightest of a few routes, wherever it goes: its depot edges may pass close by."""
    lightest = routes.no_route
    for _ in range(_ROOMY_DRAWS):
        route = route_of(routes, 1 + below(trial.stream, network.customer_count))
        if route != routes.no_route and (
            lightest == routes.no_route or routes.totals[route].load < routes.totals[lightest].load
        ):
            lightest = route
    if lightest != routes.no_route:
        touch(network, routes, trial, lightest)


@inlined
def reinsert(network: Network, routes: Routes, trial: Trial, allowance: float) -> int:
    """Insert the queue until the trial would cost over the allowance. Returns how many went in."""
    tally = trial.tally[0]
    change = cost_change(network, routes, trial)
    for index in range(tally.removed):
        if tally.spare >= 0:
            touch(network, routes, trial, tally.spare)
        customer = widened(np.uint32(trial.queue[index]))
        key = _choose_position(network, routes, trial, customer)
        change += key >> _NODE_BITS
        if change > allowance:
            return index
        touch(network, routes, trial, route_of(routes, key & _NODE_MASK))
        attach(network, routes, customer, key & _NODE_MASK)
    return tally.removed


@inlined
def undo_insertions(network: Network, routes: Routes, trial: Trial, count: int) -> None:
    for index in range(count):
        detach(network, routes, widened(np.uint32(trial.queue[index])))


@inlined
def _choose_position(network: Network, routes: Routes, trial: Trial, customer: int) -> int:
    blinks = uniform(trial.stream) < _BLINK_CHANCE
    first_rank = 1 + below(trial.stream, _LONGEST_BLINK) if blinks else 0
    # The same call twice: with the flag constant, the compiler drops the rarer cases' branches.
    if network.has_matrix and network.is_symmetric and network.length_limit == NO_LIMIT:
        return _cheapest(network, routes, trial, customer, first_rank, True)
    return _cheapest(network, routes, trial, customer, first_rank, False)


@inlined
def _cheapest(
    network: Network, routes: Routes, trial: Trial, customer: int, first_rank: int, is_plain: bool
) -> int:
    best = _NO_KEY
    for rank in range(first_rank, min(_NEIGHBOURS, network.neighbours.shape[1])):
        node = neighbour_of(network, customer, widened(np.uint32(rank)))
        best = _best_beside(network, routes, trial, customer, node, best, is_plain)
    for index in range(trial.tally[0].touched):
        node = depot_of(network, widened(np.uint32(trial.touched[index])))
        best = _best_beside(network, routes, trial, customer, node, best, is_plain)
    return best


@inlined
def _best_beside(
    network: Network,
    routes: Routes,
    trial: Trial,
    customer: int,
    node: int,
    best: int,
    is_plain: bool,
) -> int:
    """The least of `best` and the keys of the positions on each side of a node."""
    route = route_of(routes, node)
    total, account = routes.totals[route], trial.accounts[route]
    demand = network.demands[customer]
    overload = min(float(demand), max(0.0, float(total.load + demand - network.capacity)))
    penalty = int(min(account.load_price * overload, _DEAREST))
    # Skipping pays only where lengths are dear; looking them up beats a mispredicted branch.
    if not is_plain and (route == routes.no_route or penalty << _NODE_BITS > best):
        return best
    outward = length(network, customer, node)
    inward = outward if network.is_symmetric else length_into(network, customer, node)
    ahead = inward + length(network, customer, after(routes, node)) - routes.nodes[node].leg_out
    behind = outward + length_into(network, customer, before(routes, node))
    behind -= routes.nodes[node].leg_in
    if network.length_limit != NO_LIMIT:
        room = network.length_limit - total.travel - total.service
        ahead += _length_penalty(network, customer, ahead, room, account.length_price)
        behind += _length_penalty(network, customer, behind, room, account.length_price)
    key = min(ahead << _NODE_BITS | node, behind << _NODE_BITS | before(routes, node))
    key += penalty << _NODE_BITS
    return min(best, key)


@inlined
def _length_penalty(network: Network, customer: int, detour: int, room: int, price: float) -> int:
    excess = max(0, detour + network.service_times[customer] - room) - max(0, -room)
    return int(max(-_DEAREST, min(price * excess, _DEAREST)))
