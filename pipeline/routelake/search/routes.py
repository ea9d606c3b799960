"""The route state: each route is a ring of linked nodes through a depot node of its own.

Customers keep their numbers, and route r's depot is node n + 1 + r. A change to one customer
takes constant time, whatever the size of its route or of the instance.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from routelake.search.compiler import inlined, kernel, routine, widened
from routelake.search.network import LONGEST_EDGE, Network, Walk, length, length_into

Records = NDArray[Any]

NODE = np.dtype(
    [("before", "u4"), ("after", "u4"), ("route", "u4"), ("leg_in", "i8"), ("leg_out", "i8")],
    align=True,
)
ROUTE = np.dtype([("load", "i8"), ("travel", "i8"), ("service", "i8"), ("count", "i8")], align=True)

# The legs of a customer in no route make a detour beside it dearer than any real one, which spares
# insertion a branch that no processor can predict.
_NO_LEG = -14 * LONGEST_EDGE


class Routes(NamedTuple):
    """Links per node and totals per route. A customer in no route has the route `no_route`."""

    nodes: Records
    totals: Records
    no_route: int


def new_routes(network: Network, route_count: int) -> Routes:
    """Room for that many routes. Call `load_walk` before any other use."""
    nodes = np.zeros(network.customer_count + 1 + route_count, NODE)
    return Routes(nodes, np.zeros(route_count + 1, ROUTE), route_count)


@inlined
def depot_of(network: Network, route: int) -> int:
    return network.customer_count + 1 + route


@inlined
def is_depot(network: Network, node: int) -> bool:
    return node > network.customer_count


@inlined
def step(routes: Routes, node: int, forwards: bool) -> int:
    return widened(routes.nodes[node].after if forwards else routes.nodes[node].before)


@inlined
def after(routes: Routes, node: int) -> int:
    return widened(routes.nodes[node].after)


@inlined
def before(routes: Routes, node: int) -> int:
    return widened(routes.nodes[node].before)


@inlined
def route_of(routes: Routes, node: int) -> int:
    return widened(routes.nodes[node].route)


@inlined
def fits(network: Network, load: int, duration: int) -> bool:
    """Whether a route with this load, and this travel plus service, keeps the limits."""
    return (load <= network.capacity) & (duration <= network.length_limit)


@inlined
def is_feasible(network: Network, routes: Routes, route: int) -> bool:
    total = routes.totals[route]
    return fits(network, total.load, total.travel + total.service)


@inlined
def detach(network: Network, routes: Routes, customer: int) -> None:
    """Take a customer out of its route. It keeps its old links, which say where it was."""
    node = routes.nodes[customer]
    total = routes.totals[node.route]
    shortcut = length(network, node.before, node.after)
    total.travel += shortcut - node.leg_in - node.leg_out
    total.load -= network.demands[customer]
    total.service -= network.service_times[customer]
    total.count -= 1
    _link(routes, node.before, node.after, shortcut)
    _mark_unrouted(routes, customer)


@inlined
def attach(network: Network, routes: Routes, customer: int, anchor: int) -> None:
    """Put a customer that is in no route directly after the anchor node."""
    node = routes.nodes[anchor]
    total, follower = routes.totals[node.route], node.after
    leg_in, leg_out = length_into(network, customer, anchor), length(network, customer, follower)
    total.travel += leg_in + leg_out - node.leg_out
    total.load += network.demands[customer]
    total.service += network.service_times[customer]
    total.count += 1
    routes.nodes[customer].route = node.route
    _link(routes, anchor, customer, leg_in)
    _link(routes, customer, follower, leg_out)


@routine
def rewrite(
    network: Network, routes: Routes, route: int, stops: Walk, start: int, end: int
) -> None:
    """Make a route visit `stops[start:end]`, whichever routes those customers were in."""
    tail = depot = depot_of(network, route)
    load = travel = service = 0
    routes.nodes[depot].route = route
    for index in range(start, end + 1):
        head = stops[index] if index < end else depot
        leg = length(network, tail, head)
        _link(routes, tail, head, leg)
        routes.nodes[head].route = route
        travel += leg
        if index < end:
            load += network.demands[head]
            service += network.service_times[head]
        tail = head
    total = routes.totals[route]
    total.load, total.travel, total.service, total.count = load, travel, service, end - start


@inlined
def copy_run(
    routes: Routes, first: int, beyond: int, forwards: bool, stops: Walk, count: int
) -> int:
    """Append the nodes from `first` up to but not including `beyond`; return the new count."""
    node = first
    while node != beyond:
        stops[count] = node
        count += 1
        node = step(routes, node, forwards)
    return count


@inlined
def copy_route(network: Network, routes: Routes, route: int, stops: Walk, count: int) -> int:
    """Append a route's customers to `stops`; return the new count."""
    depot = depot_of(network, route)
    return copy_run(routes, routes.nodes[depot].after, depot, True, stops, count)


@kernel
def load_walk(network: Network, routes: Routes, walk: Walk) -> None:
    """Replace all routes by those of a walk. Customers that it leaves out are in no route."""
    for customer in range(network.customer_count + 1):
        _mark_unrouted(routes, customer)
    route, start = widened(0), widened(1)
    for index in range(1, len(walk)):
        if walk[index] == 0:
            if index > start:
                rewrite(network, routes, route, walk, start, index)
                route += 1
            start = index + 1
    for empty in range(route, routes.no_route):
        rewrite(network, routes, empty, walk, start, start)


@inlined
def write_walk(network: Network, routes: Routes, walk: Walk) -> int:
    """Write the routes in use as one sequence, with a 0 before and after each; return its size."""
    walk[0], count = 0, widened(1)
    for route in range(routes.no_route):
        if routes.totals[route].count > 0:
            count = copy_route(network, routes, route, walk, count) + 1
            walk[count - 1] = 0
    return count


@inlined
def _mark_unrouted(routes: Routes, customer: int) -> None:
    node = routes.nodes[customer]
    node.route, node.leg_in, node.leg_out = routes.no_route, _NO_LEG, _NO_LEG


@inlined
def _link(routes: Routes, tail: int, head: int, leg: int) -> None:
    routes.nodes[tail].after, routes.nodes[tail].leg_out = head, leg
    routes.nodes[head].before, routes.nodes[head].leg_in = tail, leg
