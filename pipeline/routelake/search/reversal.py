"""2-opt within a route. String removal cannot turn a long stretch round, as long routes need."""

from routelake.search.chance import below
from routelake.search.compiler import inlined, widened
from routelake.search.network import Network, length, neighbour_of
from routelake.search.routes import Routes, after, before, copy_route, rewrite, route_of
from routelake.search.trial import Trial, begin, keep, touch

_NEIGHBOURS = 10


@inlined
def try_reversal(
    network: Network, routes: Routes, trial: Trial, customer: int, allowance: float
) -> None:
    """Join a customer to a random neighbour in its route, if that costs under the allowance."""
    rank = below(trial.stream, min(_NEIGHBOURS, network.neighbours.shape[1]))
    one, other = customer, neighbour_of(network, customer, rank)
    route = route_of(routes, one)
    if below(trial.stream, 2) and route_of(routes, other) == route:
        one, other = before(routes, one), before(routes, other)
    one_next, other_next = after(routes, one), after(routes, other)
    if route_of(routes, other) != route or one_next == other or other_next == one:
        return
    change = length(network, one, other) + length(network, one_next, other_next)
    change -= routes.nodes[one].leg_out + routes.nodes[other].leg_out
    total = routes.totals[route]
    room = max(0, network.length_limit - total.travel - total.service)
    if change < min(allowance, room):
        begin(trial)
        touch(network, routes, trial, route)
        _reverse_between(network, routes, trial, one, other)
        keep(network, routes, trial)


@inlined
def _reverse_between(network: Network, routes: Routes, trial: Trial, one: int, other: int) -> None:
    """Turn round the customers after the earlier of two nodes, up to and including the later."""
    route, stops = route_of(routes, one), trial.new_stops
    count = copy_route(network, routes, route, stops, widened(0))
    low, high = -1, -1  # the depot comes before all
    for index in range(count):
        if stops[index] == one or stops[index] == other:
            low, high = high, index
    for offset in range((high - low) // 2):
        left, right = low + 1 + offset, high - offset
        stops[left], stops[right] = stops[right], stops[left]
    rewrite(network, routes, route, stops, widened(0), count)
