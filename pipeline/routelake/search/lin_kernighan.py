"""Lin-Kernighan style improvement of one route, as chains of reversals.

The route is a ring in `space.stops`, with the depot as 0. A chain removes the edge after a base
node, then repeatedly joins the loose end to a near node while the gain so far stays positive.
"""

import numpy as np

from routelake.search.compiler import inlined, routine, widened
from routelake.search.neighbourhood import Workspace, cost, replace_route
from routelake.search.network import Network, Walk, Wholes, length, neighbour_of
from routelake.search.routes import Routes, after, copy_route, depot_of, is_depot

_DEEPEST = 5
_FIRST_CHOICES = 4


def new_reversals() -> Walk:
    """Room to remember one chain, so that it can be undone."""
    return np.zeros((_DEEPEST, 2), np.int32)


@routine
def tidy_route(
    network: Network,
    routes: Routes,
    space: Workspace,
    costs: Wholes,
    reversals: Walk,
    route: int,
    start: int,
) -> int:
    """Improve a route from one customer, or with start 0 from all that moved; return the gain."""
    size = copy_route(network, routes, route, space.stops, widened(1))
    if size < 4:
        return 0
    ring, ranks = space.stops[:size], space.ranks
    ring[0] = 0
    for rank in range(size):
        ranks[ring[rank]] = rank
    gain = 0
    customer = after(routes, depot_of(network, route))
    while not is_depot(network, customer):
        if customer == start or (not start and space.moved_customers.is_listed[customer]):
            for direction in (1, -1):
                gain += _improve_from(network, costs, ring, ranks, reversals, customer, direction)
        customer = after(routes, customer)
    if not gain or _travel(network, ring) + routes.totals[route].service > network.length_limit:
        return 0
    _rotate_depot_first(ring, ranks)
    replace_route(network, routes, space, route, widened(1), size)
    return gain


@inlined
def _travel(network: Network, ring: Walk) -> int:
    travel = 0
    for rank in range(len(ring)):
        travel += length(network, widened(ring[rank - 1]), widened(ring[rank]))
    return travel


@inlined
def _improve_from(
    network: Network,
    costs: Wholes,
    ring: Walk,
    ranks: Walk,
    reversals: Walk,
    start: int,
    direction: int,
) -> int:
    """Apply the first gaining chain whose loose end is `start`, and return its gain."""
    base = _beside(ring, ranks, start, -direction)
    for choice in range(_FIRST_CHOICES):
        loose, open_gain = start, cost(network, costs, base, start)
        best_gain, best_depth, depth, dropped = 0, 0, 0, -1
        while depth < _DEEPEST:
            joined = _next_join(
                network, costs, ring, ranks, base, loose, open_gain, choice, dropped
            )
            if joined < 0:
                break
            way = 1 if _beside(ring, ranks, base, 1) == loose else -1
            freed = _beside(ring, ranks, joined, -way)
            open_gain += cost(network, costs, freed, joined) - cost(network, costs, loose, joined)
            first, last = (ranks[loose], ranks[freed]) if way > 0 else (ranks[freed], ranks[loose])
            reversals[depth, 0], reversals[depth, 1] = first, last
            _reverse(ring, ranks, first, last)
            loose, dropped, depth = freed, joined, depth + 1
            if open_gain - cost(network, costs, base, loose) > best_gain:
                best_gain, best_depth = open_gain - cost(network, costs, base, loose), depth
        for undone in range(depth - 1, best_depth - 1, -1):
            _reverse(ring, ranks, reversals[undone, 0], reversals[undone, 1])
        if best_gain or not depth:
            return best_gain
    return 0


@inlined
def _next_join(
    network: Network,
    costs: Wholes,
    ring: Walk,
    ranks: Walk,
    base: int,
    loose: int,
    open_gain: int,
    choice: int,
    dropped: int,
) -> int:
    """The node to join the loose end to, or -1.

    `dropped` is the node that it has just left. At the start of a chain that is -1, and the
    choice-th candidate is taken; later it is the one that frees the longest edge for its cost.
    """
    way = 1 if _beside(ring, ranks, base, 1) == loose else -1
    best, best_promise, seen = -1, 0, 0
    for rank in range(-1, network.neighbours.shape[1]):
        node = neighbour_of(network, loose, rank) if rank >= 0 else 0
        added = cost(network, costs, loose, node)
        if added >= open_gain:
            if rank >= 0 and length(network, loose, node) >= open_gain:
                break
            continue
        if ranks[node] >= len(ring) or ring[ranks[node]] != node or node in (base, loose):
            continue
        freed = _beside(ring, ranks, node, -way)
        if freed == loose or node == dropped:
            continue
        if dropped < 0 and seen == choice:
            return node
        seen += 1
        promise = cost(network, costs, freed, node) - added
        if dropped >= 0 and (best < 0 or promise > best_promise):
            best, best_promise = node, promise
    return best


@inlined
def _beside(ring: Walk, ranks: Walk, node: int, direction: int) -> int:
    rank = ranks[node] + direction
    return widened(ring[0 if rank == len(ring) else rank])


@inlined
def _reverse(ring: Walk, ranks: Walk, first: int, last: int) -> None:
    """Reverse the stretch from one rank forwards to another, or else the rest if that is less."""
    size, low, high = len(ring), widened(first), widened(last)
    count = high - low + 1 if low <= high else high - low + 1 + size
    if 2 * count > size:
        low, high, count = high + 1, low - 1, size - count
    for _ in range(count // 2):
        low, high = (0 if low == size else low), (size - 1 if high < 0 else high)
        ring[low], ring[high] = ring[high], ring[low]
        ranks[ring[low]], ranks[ring[high]] = low, high
        low, high = low + 1, high - 1


@inlined
def _rotate_depot_first(ring: Walk, ranks: Walk) -> None:
    shift = ranks[0]
    for rank in range(len(ring)):
        ranks[ring[rank]] = rank - shift if rank >= shift else rank - shift + len(ring)
    for rank in range(len(ring)):
        while ranks[ring[rank]] != rank:
            home = ranks[ring[rank]]
            ring[rank], ring[home] = ring[home], ring[rank]
