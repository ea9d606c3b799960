"""2-opt* between two ruined routes, at their gaps.

String removal alone cannot move the long end of a route to another. Right after a ruin there is
room in both vehicles to do so, and reinsertion then mends the seams.
"""

from typing import NamedTuple

from routelake.search.chance import below
from routelake.search.compiler import inlined, widened
from routelake.search.network import Network, length
from routelake.search.routes import (
    Routes,
    after,
    before,
    copy_route,
    copy_run,
    depot_of,
    is_depot,
    rewrite,
    route_of,
)
from routelake.search.trial import Trial, cost_change


class Exchanged(NamedTuple):
    """Two routes as they were: `old_stops[:middle]` and `old_stops[middle:end]`."""

    first: int
    second: int
    middle: int
    end: int


@inlined
def exchange_tails(network: Network, routes: Routes, trial: Trial, allowance: float) -> Exchanged:
    """Reconnect the first ruined route with another, if loads and allowance permit; else end 0."""
    first = widened(trial.touched[0])
    second = widened(trial.touched[1 + below(trial.stream, trial.tally[0].touched - 1)])
    one, other = widened(trial.accounts[first].gap), widened(trial.accounts[second].gap)
    one_next, other_next = after(routes, one), after(routes, other)
    room = allowance - cost_change(network, routes, trial)
    room += routes.nodes[one].leg_out + routes.nodes[other].leg_out
    may_swap = length(network, one, other_next) + length(network, other, one_next) < room
    may_fold = length(network, one, other) + length(network, one_next, other_next) < room
    may_fold &= network.is_symmetric
    if may_swap or may_fold:
        head, other_head = (
            _load_through(network, routes, one),
            _load_through(network, routes, other),
        )
        tail, other_tail = routes.totals[first].load - head, routes.totals[second].load - other_head
        may_swap &= max(head + other_tail, other_head + tail) <= network.capacity
        may_fold &= max(head + other_head, tail + other_tail) <= network.capacity
    if not (may_swap or may_fold):
        return Exchanged(first, second, 0, 0)
    middle = copy_route(network, routes, first, trial.old_stops, widened(0))
    end = copy_route(network, routes, second, trial.old_stops, middle)
    swaps = may_swap and not (may_fold and below(trial.stream, 2))
    _reconnect(network, routes, trial, one, other, swaps)
    return Exchanged(first, second, middle, end)


@inlined
def undo_exchange(network: Network, routes: Routes, trial: Trial, old: Exchanged) -> None:
    if old.end:
        rewrite(network, routes, old.first, trial.old_stops, widened(0), old.middle)
        rewrite(network, routes, old.second, trial.old_stops, old.middle, old.end)


@inlined
def _load_through(network: Network, routes: Routes, node: int) -> int:
    load = 0
    while not is_depot(network, node):
        load, node = load + network.demands[node], before(routes, node)
    return load


@inlined
def _reconnect(
    network: Network, routes: Routes, trial: Trial, one: int, other: int, swaps: bool
) -> None:
    """Cut after both nodes. Either swap the tails, or join head to head and tail to tail."""
    first, second, stops = route_of(routes, one), route_of(routes, other), trial.new_stops
    depot, other_depot = depot_of(network, first), depot_of(network, second)
    one_next, other_next = after(routes, one), after(routes, other)
    middle = copy_run(routes, after(routes, depot), one_next, True, stops, widened(0))
    if swaps:
        middle = copy_run(routes, other_next, other_depot, True, stops, middle)
        end = copy_run(routes, after(routes, other_depot), other_next, True, stops, middle)
        end = copy_run(routes, one_next, depot, True, stops, end)
    else:
        middle = copy_run(routes, other, other_depot, False, stops, middle)
        end = copy_run(routes, before(routes, depot), one, False, stops, middle)
        end = copy_run(routes, other_next, other_depot, True, stops, end)
    rewrite(network, routes, first, stops, widened(0), middle)
    rewrite(network, routes, second, stops, middle, end)
