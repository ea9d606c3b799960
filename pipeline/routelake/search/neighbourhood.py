"""What local-search moves share: the costs that they judge by, and a record of their changes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from routelake.search.compiler import inlined, routine, widened
from routelake.search.network import Network, Walk, Wholes, place_of
from routelake.search.routes import Routes, depot_of, rewrite


class Worklist(NamedTuple):
    """A set of small numbers, taken out last in, first out."""

    items: NDArray[np.int32]
    is_listed: NDArray[np.bool_]
    size: Wholes


class Workspace(NamedTuple):
    """Scratch room for moves, and the customers and routes that moves have disturbed.

    `load_through` and `duration_through` sum a route from its depot up to and including a node.
    """

    stops: Walk
    ranks: Walk
    load_through: Wholes
    duration_through: Wholes
    moved_customers: Worklist
    untidy_routes: Worklist
    reshaped_routes: Worklist


def new_workspace(routes: Routes) -> Workspace:
    size = len(routes.nodes)
    stops, ranks = np.zeros((2, size + 1), np.int32)
    loads, durations = np.zeros((2, size), np.int64)
    worklists = [
        Worklist(np.zeros(size, np.int32), np.zeros(size, np.bool_), np.zeros(1, np.int64))
        for _ in range(3)
    ]
    return Workspace(stops, ranks, loads, durations, *worklists)


@inlined
def push(worklist: Worklist, item: int) -> None:
    if not worklist.is_listed[item]:
        worklist.is_listed[item] = True
        worklist.items[worklist.size[0]] = item
        worklist.size[0] += 1


@inlined
def pop(worklist: Worklist) -> int:
    worklist.size[0] -= 1
    item = worklist.items[worklist.size[0]]
    worklist.is_listed[item] = False
    return widened(item)


@inlined
def cost(network: Network, costs: Wholes, tail: int, head: int) -> int:
    """What an edge costs in a symmetric matrix: true lengths, or penalised ones."""
    return costs[np.uint32(place_of(network, tail)), np.uint32(place_of(network, head))]


@routine
def replace_route(
    network: Network, routes: Routes, space: Workspace, route: int, start: int, end: int
) -> None:
    """Make a route visit `space.stops[start:end]`, noting the customers whose edges change."""
    for index in range(start, end):
        node = routes.nodes[space.stops[index]]
        before = space.stops[index - 1] if index > start else 0
        after = space.stops[index + 1] if index + 1 < end else 0
        old_before, old_after = place_of(network, node.before), place_of(network, node.after)
        if min(before, after) != min(old_before, old_after) or (
            max(before, after) != max(old_before, old_after)
        ):
            push(space.moved_customers, space.stops[index])
    rewrite(network, routes, route, space.stops, start, end)
    note_route(network, routes, space, route)


@routine
def note_route(network: Network, routes: Routes, space: Workspace, route: int) -> None:
    """Bring a changed route's running sums up to date, and list it as changed."""
    depot = depot_of(network, route)
    load = duration = 0
    node = routes.nodes[depot].after
    while node != depot:
        load += network.demands[node]
        duration += routes.nodes[node].leg_in + network.service_times[node]
        space.load_through[node], space.duration_through[node] = load, duration
        node = routes.nodes[node].after
    push(space.untidy_routes, route)
    push(space.reshaped_routes, route)
