"""One tentative change to the routes: what it touched, what it costs, and keeping or undoing it.

Limits are soft. Each route has its own prices for overload and for excess length, and only a
solution with no excess can become the best.
"""

from typing import NamedTuple

import numpy as np

from routelake.search.chance import Stream
from routelake.search.compiler import inlined, routine, widened
from routelake.search.network import NO_LIMIT, Network, Walk, Wholes
from routelake.search.routes import (
    Records,
    Routes,
    after,
    attach,
    before,
    depot_of,
    detach,
    is_feasible,
    load_walk,
)

# `gap` is the node before the string that a route lost in the trial numbered `touched_in`.
ACCOUNT = np.dtype(
    [(name, "f8") for name in ("load_price", "length_price", "old_cost")]
    + [(name, "i4") for name in ("gap", "was_used", "was_infeasible", "is_unsaved")]
    + [(name, "i8") for name in ("touched_in", "old_travel")]
)
# `spare` is an empty route, or -1. `best` is NO_LIMIT until a solution has been feasible.
_TALLIES = "trial removed touched unsaved travel used infeasible spare best since_repricing"
TALLY = np.dtype([(name, "i8") for name in _TALLIES.split()])


class Trial(NamedTuple):
    """The books of a search. `tally` holds the count of each list, and the solution's totals.

    `best_after` links the best solution; only `unsaved` routes may differ from it, so that saving
    a new best takes time in proportion to the change.
    """

    accounts: Records
    tally: Records
    removed: Walk
    old_anchors: Walk
    queue: Wholes
    touched: Walk
    old_stops: Walk
    new_stops: Walk
    best_after: Walk
    unsaved: Walk
    stream: Stream


def new_trial(routes: Routes, stream: Stream) -> Trial:
    size = len(routes.nodes)
    removed, anchors, touched, old, new, best_after, unsaved = np.zeros((7, size), np.int32)
    accounts, tally = np.zeros(len(routes.totals), ACCOUNT), np.zeros(1, TALLY)
    queue = np.zeros(2 * size, np.int64)
    return Trial(
        accounts, tally, removed, anchors, queue, touched, old, new, best_after, unsaved, stream
    )


@inlined
def begin(trial: Trial) -> None:
    tally = trial.tally[0]
    tally.trial, tally.removed, tally.touched = tally.trial + 1, 0, 0


@inlined
def is_touched(trial: Trial, route: int) -> bool:
    return trial.accounts[route].touched_in == trial.tally[0].trial


@inlined
def touch(network: Network, routes: Routes, trial: Trial, route: int) -> None:
    """Remember a route's totals, before the trial first changes it."""
    if is_touched(trial, route):
        return
    account, tally = trial.accounts[route], trial.tally[0]
    account.touched_in = tally.trial
    account.old_cost = _priced_cost(network, routes, trial, route)
    account.old_travel = routes.totals[route].travel
    account.was_used = routes.totals[route].count > 0
    account.was_infeasible = not is_feasible(network, routes, route)
    trial.touched[tally.touched] = route
    tally.touched += 1


@inlined
def remove(network: Network, routes: Routes, trial: Trial, customer: int) -> None:
    """Take a customer out of a touched route."""
    tally = trial.tally[0]
    trial.removed[tally.removed] = customer
    trial.old_anchors[tally.removed] = before(routes, customer)
    tally.removed += 1
    detach(network, routes, customer)


@inlined
def undo_removals(network: Network, routes: Routes, trial: Trial) -> None:
    for index in range(trial.tally[0].removed - 1, -1, -1):
        customer, anchor = np.uint32(trial.removed[index]), np.uint32(trial.old_anchors[index])
        attach(network, routes, widened(customer), widened(anchor))


@inlined
def cost_change(network: Network, routes: Routes, trial: Trial) -> float:
    """How much the trial has added to the priced cost so far."""
    change = 0.0
    for index in range(trial.tally[0].touched):
        route = widened(np.uint32(trial.touched[index]))
        change += _priced_cost(network, routes, trial, route) - trial.accounts[route].old_cost
    return change


@inlined
def routes_in_use(routes: Routes, trial: Trial) -> int:
    used = trial.tally[0].used
    for index in range(trial.tally[0].touched):
        route = trial.touched[index]
        used += (routes.totals[route].count > 0) - trial.accounts[route].was_used
    return used


@inlined
def keep(network: Network, routes: Routes, trial: Trial) -> None:
    """Accept a trial that has put every customer back."""
    tally = trial.tally[0]
    tally.used = routes_in_use(routes, trial)
    for index in range(tally.touched):
        route = widened(np.uint32(trial.touched[index]))
        account = trial.accounts[route]
        tally.travel += routes.totals[route].travel - account.old_travel
        tally.infeasible += (not is_feasible(network, routes, route)) - account.was_infeasible
        if routes.totals[route].count == 0:
            tally.spare = route
        if not account.is_unsaved:
            account.is_unsaved = True
            trial.unsaved[tally.unsaved] = route
            tally.unsaved += 1
    if tally.spare >= 0 and routes.totals[tally.spare].count > 0:
        tally.spare = _find_empty_route(routes)
    if tally.infeasible == 0 and tally.travel < tally.best and tally.used >= network.fleet_minimum:
        _save_best(network, routes, trial)


@inlined
def open_books(network: Network, routes: Routes, trial: Trial, walk: Walk) -> None:
    """Load a walk, forget the best, and begin a trial in which its missing customers are out."""
    load_walk(network, routes, walk)
    begin(trial)
    tally = trial.tally[0]
    tally.travel = tally.used = tally.infeasible = 0
    tally.best, tally.spare, tally.unsaved = NO_LIMIT, _find_empty_route(routes), routes.no_route
    for route in range(routes.no_route):
        trial.unsaved[route], trial.accounts[route].is_unsaved = route, True
        tally.travel += routes.totals[route].travel
        tally.used += routes.totals[route].count > 0
        tally.infeasible += not is_feasible(network, routes, route)
    for customer in range(1, network.customer_count + 1):
        if routes.nodes[customer].route == routes.no_route:
            trial.removed[tally.removed] = customer
            tally.removed += 1


@routine
def write_best(network: Network, routes: Routes, trial: Trial, walk: Walk) -> int:
    """Write the best solution into a walk of zeros, and return its size."""
    count = 1
    for route in range(routes.no_route):
        depot = depot_of(network, route)
        node = trial.best_after[depot]
        while node != depot:
            walk[count] = node
            node = trial.best_after[node]
            count += 1 + (node == depot)
    return count


@inlined
def _priced_cost(network: Network, routes: Routes, trial: Trial, route: int) -> float:
    total, account = routes.totals[route], trial.accounts[route]
    overload = max(0, total.load - network.capacity)
    excess_length = max(0, total.travel + total.service - network.length_limit)
    return total.travel + account.load_price * overload + account.length_price * excess_length


@inlined
def _find_empty_route(routes: Routes) -> int:
    for route in range(routes.no_route - 1, -1, -1):
        if routes.totals[route].count == 0:
            return route
    return -1


@inlined
def _save_best(network: Network, routes: Routes, trial: Trial) -> None:
    tally = trial.tally[0]
    for index in range(tally.unsaved):
        route = trial.unsaved[index]
        trial.accounts[route].is_unsaved = False
        node = depot_of(network, route)
        for _ in range(routes.totals[route].count + 1):
            trial.best_after[node] = after(routes, node)
            node = after(routes, node)
    tally.best, tally.unsaved = tally.travel, 0
