"""String removal, after Christiaens and Vanden Berghe (2020): strings from adjacent routes."""

import math

from routelake.search.chance import below, uniform
from routelake.search.compiler import inlined
from routelake.search.network import Network, neighbour_of
from routelake.search.routes import Routes, after, before, is_depot, route_of
from routelake.search.trial import Trial, is_touched, remove, touch

_SPLIT_CHANCE = 0.4
_MEAN_SPARED = 10


@inlined
def remove_strings(
    network: Network, routes: Routes, trial: Trial, seed: int, longest: float, most_strings: float
) -> None:
    """Walk outwards from a customer, and take one string from each new route that is met."""
    # One string alone seldom leads anywhere new, so there are at least two.
    strings = 2 + int(uniform(trial.stream) * (most_strings - 1))
    customer, rank = seed, 0
    while True:
        route = route_of(routes, customer)
        if route != routes.no_route and not is_touched(trial, route):
            touch(network, routes, trial, route)
            _remove_string(network, routes, trial, customer, longest)
            strings -= 1
        if strings <= 0 or rank == network.neighbours.shape[1]:
            return
        customer, rank = neighbour_of(network, seed, rank), rank + 1


@inlined
def _remove_string(
    network: Network, routes: Routes, trial: Trial, customer: int, longest: float
) -> None:
    route = route_of(routes, customer)
    size = routes.totals[route].count
    count = min(size, 1 + int(uniform(trial.stream) * min(size, longest)))
    spared, spared_from = 0, count
    if 1 < count < size and uniform(trial.stream) < _SPLIT_CHANCE:
        spared = min(size - count, 1 + int(-_MEAN_SPARED * math.log(uniform(trial.stream))))
        spared_from = 1 + below(trial.stream, count - 1)
    node = _window_start(network, routes, trial, customer, count + spared)
    trial.accounts[route].gap = before(routes, node)
    for offset in range(count + spared):
        following = after(routes, node)
        if not spared_from <= offset < spared_from + spared:
            remove(network, routes, trial, node)
        node = following


@inlined
def _window_start(network: Network, routes: Routes, trial: Trial, customer: int, span: int) -> int:
    """The first of `span` consecutive customers that include the given one."""
    last, ahead = customer, 0
    for _ in range(below(trial.stream, span)):
        if is_depot(network, after(routes, last)):
            break
        last, ahead = after(routes, last), ahead + 1
    first = customer
    for _ in range(span - 1 - ahead):
        if is_depot(network, before(routes, first)):
            break
        first = before(routes, first)
    return first
