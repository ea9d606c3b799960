"""CROSS-exchange (Taillard et al. 1997): two routes trade a string each, in either direction.

One string may be empty, which moves a segment, and both may reach the depot, which is 2-opt*.
The search is sequential: strings grow only if the first new edge already gains.
"""

from typing import NamedTuple

from routelake.search.compiler import inlined, routine, widened
from routelake.search.neighbourhood import Workspace, cost, replace_route
from routelake.search.network import NO_LIMIT, Network, Wholes, length, neighbour_of
from routelake.search.routes import Routes, copy_run, depot_of, is_depot, route_of, step

_LONGEST_STRING = 60


class Cut(NamedTuple):
    """A string of one route: the nodes strictly between `anchor` and `beyond`, in a direction."""

    anchor: int
    beyond: int
    forwards: bool


class Exchange(NamedTuple):
    """Each cut's string goes in after the other cut's anchor."""

    gain: int
    own: Cut
    other: Cut


@routine
def best_exchange(
    network: Network, routes: Routes, space: Workspace, costs: Wholes, customer: int
) -> Exchange:
    """The best exchange that joins a customer to a neighbour in another route; gain 0 if none."""
    best = Exchange(0, Cut(customer, customer, True), Cut(customer, customer, True))
    route = routes.nodes[customer].route
    for forwards in (True, False):
        dropped = cost(network, costs, customer, step(routes, customer, forwards))
        for rank in range(network.neighbours.shape[1]):
            neighbour = neighbour_of(network, customer, rank)
            if length(network, customer, neighbour) >= dropped:
                break
            if routes.nodes[neighbour].route == route:
                continue
            for other_forwards in (True, False):
                anchor = step(routes, neighbour, not other_forwards)
                # The same new edge, seen from each of its ends.
                own, other = Cut(customer, 0, forwards), Cut(anchor, 0, other_forwards)
                best = _grow(network, routes, space, costs, own, other, best)
                own = Cut(neighbour, 0, not other_forwards)
                other = Cut(step(routes, customer, forwards), 0, not forwards)
                best = _grow(network, routes, space, costs, own, other, best)
    return best


@routine
def apply_exchange(network: Network, routes: Routes, space: Workspace, move: Exchange) -> None:
    """Carry out an exchange."""
    own_route = route_of(routes, move.own.anchor)
    other_route = route_of(routes, move.other.anchor)
    start = widened(0)
    middle = _copy_exchanged(network, routes, space, move.own, move.other, start)
    end = _copy_exchanged(network, routes, space, move.other, move.own, middle)
    replace_route(network, routes, space, own_route, start, middle)
    replace_route(network, routes, space, other_route, middle, end)


@inlined
def _grow(
    network: Network,
    routes: Routes,
    space: Workspace,
    costs: Wholes,
    own: Cut,
    other: Cut,
    best: Exchange,
) -> Exchange:
    """Try the strings that start at two anchors. The other's string is never empty."""
    own_first = step(routes, own.anchor, own.forwards)
    other_first = step(routes, other.anchor, other.forwards)
    opening = (
        cost(network, costs, own.anchor, own_first)
        + cost(network, costs, other.anchor, other_first)
        - cost(network, costs, own.anchor, other_first)
    )
    cross_gain = opening - cost(network, costs, other.anchor, own_first)
    own_total = routes.totals[routes.nodes[own.anchor].route]
    other_total = routes.totals[routes.nodes[other.anchor].route]
    own_room, other_room = network.capacity - own_total.load, network.capacity - other_total.load

    # For each string taken, the strings given that fit both vehicles are a sliding window.
    taken, taken_load = other_first, 0
    shortest, shortest_load = own_first, 0
    for _ in range(_LONGEST_STRING):
        if is_depot(network, taken):
            break
        taken_load += network.demands[taken]
        beyond = step(routes, taken, other.forwards)
        closing = cost(network, costs, taken, beyond)
        taking = Cut(other.anchor, beyond, other.forwards)
        if taken_load <= own_room:
            gain = opening + closing - cost(network, costs, taken, own_first)
            gain -= cost(network, costs, other.anchor, beyond)
            giving = Cut(own.anchor, own_first, own.forwards)
            if gain > best.gain and _is_allowed(network, routes, space, giving, taking):
                best = Exchange(gain, giving, taking)
        elif cross_gain <= 0:
            break
        while not is_depot(network, shortest) and (
            taken_load - shortest_load - network.demands[shortest] > own_room
        ):
            shortest_load += network.demands[shortest]
            shortest = step(routes, shortest, own.forwards)
        if is_depot(network, shortest) and taken_load > own_room:
            break
        given, given_load = shortest, shortest_load
        for _ in range(_LONGEST_STRING if cross_gain > 0 else 0):
            if is_depot(network, given):
                break
            given_load += network.demands[given]
            if given_load - taken_load > other_room:
                break
            onward = step(routes, given, own.forwards)
            gain = cross_gain + closing + cost(network, costs, given, onward)
            gain -= cost(network, costs, taken, onward) + cost(network, costs, beyond, given)
            giving = Cut(own.anchor, onward, own.forwards)
            if gain > best.gain and _is_allowed(network, routes, space, giving, taking):
                best = Exchange(gain, giving, taking)
            given = onward
        taken = beyond
    return best


@inlined
def _is_allowed(network: Network, routes: Routes, space: Workspace, own: Cut, other: Cut) -> bool:
    """Whether an exchange that fits the vehicles also keeps the fleet and the length limit."""
    empties_route = is_depot(network, other.anchor) and is_depot(network, other.beyond)
    if network.fleet_minimum and empties_route and _is_empty(routes, own):
        return False
    return network.length_limit == NO_LIMIT or (
        _duration_after(network, routes, space, own, other) <= network.length_limit
        and _duration_after(network, routes, space, other, own) <= network.length_limit
    )


@inlined
def _is_empty(routes: Routes, cut: Cut) -> bool:
    return step(routes, cut.anchor, cut.forwards) == cut.beyond


@routine
def _duration_after(
    network: Network, routes: Routes, space: Workspace, kept: Cut, taken: Cut
) -> int:
    total = routes.totals[routes.nodes[kept.anchor].route]
    return (
        total.travel
        + total.service
        - _span(network, routes, space, kept, kept)
        + _span(network, routes, space, kept, taken)
    )


@inlined
def _span(network: Network, routes: Routes, space: Workspace, ends: Cut, string: Cut) -> int:
    """The duration from one cut's anchor to its `beyond`, by way of another cut's string."""
    if _is_empty(routes, string):
        return length(network, ends.anchor, ends.beyond)
    first = step(routes, string.anchor, string.forwards)
    last = step(routes, string.beyond, not string.forwards)
    early, late = (first, last) if string.forwards else (last, first)
    inside = space.duration_through[late] - space.duration_through[early]
    inside += network.service_times[early]
    return length(network, ends.anchor, first) + inside + length(network, last, ends.beyond)


@inlined
def _copy_exchanged(
    network: Network, routes: Routes, space: Workspace, kept: Cut, taken: Cut, count: int
) -> int:
    depot, forwards = depot_of(network, routes.nodes[kept.anchor].route), kept.forwards
    first, cut_first = step(routes, depot, forwards), step(routes, kept.anchor, forwards)
    taken_first = step(routes, taken.anchor, taken.forwards)
    count = copy_run(routes, first, cut_first, forwards, space.stops, count)
    count = copy_run(routes, taken_first, taken.beyond, taken.forwards, space.stops, count)
    return copy_run(routes, kept.beyond, depot, forwards, space.stops, count)
