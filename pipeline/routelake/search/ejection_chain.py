"""Ejection chains: a customer moves beside a neighbour, which may push another customer on.

Chains are searched breadth first. A chain goes on only while its gain so far is positive, and no
two of its relocations touch the same edge, so their gains add up.
"""

import numpy as np

from routelake.search.compiler import inlined, routine, widened
from routelake.search.neighbourhood import Workspace, cost, note_route, push
from routelake.search.network import NO_LIMIT, Network, Wholes, length, neighbour_of
from routelake.search.routes import (
    Records,
    Routes,
    after,
    attach,
    before,
    depot_of,
    detach,
    fits,
    is_depot,
)

# A link moves `customer` from route `source` to between `anchor` and `follower` in route `target`.
# Its gain counts the whole chain up to it, and `parent` is the link before it, or -1.
_LINK_FIELDS = "customer source target anchor follower gain parent depth duration_out duration_in"
LINK = np.dtype([(name, "i8") for name in _LINK_FIELDS.split()])

_MOST_LINKS = 400
_DEEPEST = 3
_NEIGHBOURS = 12


def new_links() -> Records:
    """Room for the search tree of one start."""
    return np.zeros(_MOST_LINKS + _NEIGHBOURS, LINK)


@routine
def best_chain(
    network: Network, routes: Routes, costs: Wholes, links: Records, customer: int
) -> int:
    """The last link of the best feasible chain that starts by moving a customer, or -1."""
    best, index = widened(-1), widened(0)
    count = _extend(network, routes, costs, links, best, customer, index)
    while index < count:
        link = links[index]
        load, duration = _totals_after(network, routes, links, index)
        if fits(network, load, duration):
            if best < 0 or link.gain > links[best].gain:
                best = index
        elif link.depth < _DEEPEST:
            ejected = after(routes, depot_of(network, link.target))
            while not is_depot(network, ejected) and count < _MOST_LINKS:
                if load - network.demands[ejected] <= network.capacity and (
                    network.length_limit == NO_LIMIT
                    or duration - _duration_saved(network, routes, ejected) <= network.length_limit
                ):
                    count = _extend(network, routes, costs, links, index, ejected, count)
                ejected = after(routes, ejected)
        index += 1
    return best


@routine
def apply_chain(
    network: Network, routes: Routes, space: Workspace, links: Records, index: int
) -> None:
    """Carry out the chain that ends at a link."""
    while index >= 0:
        link = links[index]
        for end in (
            before(routes, link.customer),
            after(routes, link.customer),
            link.anchor,
            link.follower,
            link.customer,
        ):
            if not is_depot(network, end):
                push(space.moved_customers, end)
        detach(network, routes, link.customer)
        attach(network, routes, link.customer, link.anchor)
        note_route(network, routes, space, link.source)
        note_route(network, routes, space, link.target)
        index = link.parent


@inlined
def _extend(
    network: Network,
    routes: Routes,
    costs: Wholes,
    links: Records,
    parent: int,
    customer: int,
    count: int,
) -> int:
    """Add the best gaining relocation of a customer into each other route; return the count."""
    node, first_new = routes.nodes[customer], count
    gain = links[parent].gain if parent >= 0 else 0
    gain += cost(network, costs, customer, node.before) + cost(network, costs, customer, node.after)
    gain -= cost(network, costs, node.before, node.after)
    if gain <= 0 or (parent < 0 and not _may_leave(network, routes, customer)):
        return count
    if _is_disturbed(links, parent, before(routes, customer), customer) or (
        _is_disturbed(links, parent, customer, after(routes, customer))
    ):
        return count
    for rank in range(min(_NEIGHBOURS, network.neighbours.shape[1])):
        neighbour = neighbour_of(network, customer, rank)
        beside = routes.nodes[neighbour]
        if beside.route == node.route:
            continue
        joining = cost(network, costs, customer, neighbour)
        before_it = cost(network, costs, customer, beside.before)
        before_it -= cost(network, costs, neighbour, beside.before)
        after_it = cost(network, costs, customer, beside.after)
        after_it -= cost(network, costs, neighbour, beside.after)
        total = gain - joining - min(before_it, after_it)
        if total <= 0:
            continue
        anchor = before(routes, neighbour) if before_it < after_it else neighbour
        follower = after(routes, anchor)
        if _is_disturbed(links, parent, anchor, follower):
            continue
        slot = first_new
        while slot < count and links[slot].target != beside.route:
            slot += 1
        if slot == count or total > links[slot].gain:
            count = max(count, slot + 1)
            link = links[slot]
            link.gain, link.parent = total, parent
            link.depth = links[parent].depth + 1 if parent >= 0 else 1
            _describe(network, routes, links, slot, customer, anchor)
    return count


@inlined
def _describe(
    network: Network, routes: Routes, links: Records, slot: int, customer: int, anchor: int
) -> None:
    link, gap = links[slot], routes.nodes[anchor]
    link.customer, link.anchor, link.follower = customer, anchor, gap.after
    link.source, link.target = routes.nodes[customer].route, gap.route
    if network.length_limit != NO_LIMIT:
        link.duration_out = _duration_saved(network, routes, customer)
        link.duration_in = length(network, anchor, customer) + length(network, customer, gap.after)
        link.duration_in += network.service_times[customer] - gap.leg_out


@inlined
def _duration_saved(network: Network, routes: Routes, customer: int) -> int:
    node = routes.nodes[customer]
    visit = node.leg_in + network.service_times[customer] + node.leg_out
    return visit - length(network, node.before, node.after)


@inlined
def _may_leave(network: Network, routes: Routes, customer: int) -> bool:
    total = routes.totals[routes.nodes[customer].route]
    # Without the triangle inequality, a route can grow longer by losing a customer.
    duration = total.travel + total.service - _duration_saved(network, routes, customer)
    return duration <= network.length_limit and (total.count > 1 or not network.fleet_minimum)


@inlined
def _totals_after(network: Network, routes: Routes, links: Records, index: int) -> tuple[int, int]:
    """The load and duration of a link's target route, after the chain up to that link."""
    route = links[index].target
    total = routes.totals[route]
    load, duration = total.load, total.travel + total.service
    while index >= 0:
        link = links[index]
        if link.target == route:
            load, duration = load + network.demands[link.customer], duration + link.duration_in
        if link.source == route:
            load, duration = load - network.demands[link.customer], duration - link.duration_out
        index = link.parent
    return load, duration


@inlined
def _is_disturbed(links: Records, index: int, anchor: int, follower: int) -> bool:
    """Whether the chain has already removed the edge from anchor to follower."""
    while index >= 0:
        link = links[index]
        if link.anchor == anchor or link.customer == anchor or link.customer == follower:
            return True
        index = link.parent
    return False
