"""Guided local search (Arnold and Sörensen 2017): penalise the worst edge, then search around it.

After a number of moves under penalised costs, the disturbed part of the solution descends under
true costs. An iteration is one penalty.
"""

from typing import NamedTuple

import numpy as np

from routelake.problem.distances import Floats
from routelake.search.badness import Badness, Edges, new_edges, rescore, update_edges, worst_edge
from routelake.search.compiler import inlined, kernel, routine, widened
from routelake.search.cross_exchange import apply_exchange, best_exchange
from routelake.search.ejection_chain import apply_chain, best_chain, new_links
from routelake.search.lin_kernighan import new_reversals, tidy_route
from routelake.search.neighbourhood import Workspace, new_workspace, note_route, pop, push
from routelake.search.network import LONGEST_EDGE, Network, Walk, Wholes
from routelake.search.routes import Records, Routes, load_walk, new_routes, route_of, write_walk

PROGRESS = np.dtype([(name, "i8") for name in ("moves", "rounds", "idle", "best", "best_size")])

# The author's later badness: width, then length, then both, a round each.
_ROTATION = ((0.0, 1.0), (1.0, 0.0), (1.0, 1.0))


class Guidance(NamedTuple):
    """A penalty adds `fixed_penalty` and `length_penalty` times its length to an edge's cost.

    After `patience` iterations without a new best, the search returns to it with no penalties.
    """

    fixed_penalty: float
    length_penalty: float
    moves_per_round: int
    patience: int
    rotates: bool


class GuidedSearch(NamedTuple):
    """All that changes during a search."""

    routes: Routes
    space: Workspace
    edges: Edges
    penalised: Wholes
    links: Records
    reversals: Walk
    best_walk: Walk
    progress: Records


def new_guided_search(network: Network, plane: Floats, start: Walk) -> GuidedSearch:
    """A search at the local optimum below a feasible start. The network must have a matrix."""
    routes = new_routes(network, int(np.count_nonzero(start == 0)) - 1)
    load_walk(network, routes, start)
    search = GuidedSearch(
        routes,
        new_workspace(routes),
        new_edges(network, routes, plane),
        network.outward.copy(),
        new_links(),
        new_reversals(),
        np.zeros(len(routes.nodes), np.int32),
        np.zeros(1, PROGRESS),
    )
    search.progress["best"] = np.iinfo(np.int64).max
    return search


@kernel
def guide(
    network: Network, search: GuidedSearch, badness: Badness, guidance: Guidance, iterations: int
) -> None:
    """Go on for that many iterations. The first call begins with a full descent."""
    _guide(network, search, badness, guidance, iterations)


@routine
def _guide(
    network: Network, search: GuidedSearch, badness: Badness, guidance: Guidance, iterations: int
) -> None:
    progress = search.progress[0]
    if progress.best_size == 0:
        _disturb_everything(network, search)
        _end_round(network, search, badness, guidance)
    for _ in range(iterations):
        weights = _badness_now(badness, guidance, progress.rounds)
        update_edges(network, search.routes, search.space, search.edges, weights)
        slot = worst_edge(search.edges)
        ends = widened(search.edges.tails[slot]), widened(search.edges.heads[slot])
        _penalise(network, search, guidance, ends[0], ends[1])
        rescore(network, search.edges, weights, slot)
        progress.moves += _move_around(network, search, ends[0], ends[1])
        progress.idle += 1
        if progress.moves >= guidance.moves_per_round or progress.idle > 2 * guidance.patience:
            _end_round(network, search, badness, guidance)


@inlined
def _badness_now(badness: Badness, guidance: Guidance, rounds: int) -> Badness:
    by_length, by_width = _ROTATION[rounds % 3] if guidance.rotates else (1.0, 1.0)
    return Badness(
        by_length * badness.length_weight,
        by_width * badness.width_weight,
        badness.crossing_weight,
        badness.factors,
    )


@inlined
def _penalise(
    network: Network, search: GuidedSearch, guidance: Guidance, tail: int, head: int
) -> None:
    search.edges.penalties[tail, head] += 1
    true_cost = network.outward[tail, head]
    each = guidance.fixed_penalty + guidance.length_penalty * true_cost
    extra = min(search.edges.penalties[tail, head] * each, 1e4 * LONGEST_EDGE)
    search.penalised[tail, head] = search.penalised[head, tail] = true_cost + int(extra)


@inlined
def _move_around(network: Network, search: GuidedSearch, tail: int, head: int) -> bool:
    """Make one move under penalised costs from an edge's ends: between routes, or else within."""
    costs = search.penalised
    if _move_from(network, search, costs, tail) or (
        head and _move_from(network, search, costs, head)
    ):
        return True
    return _tidy(network, search, costs, route_of(search.routes, tail), tail) > 0


@inlined
def _tidy(network: Network, search: GuidedSearch, costs: Wholes, route: int, start: int) -> int:
    return tidy_route(network, search.routes, search.space, costs, search.reversals, route, start)


@routine
def _move_from(network: Network, search: GuidedSearch, costs: Wholes, customer: int) -> bool:
    """Make the best CROSS-exchange from a customer, or else the best ejection chain."""
    exchange = best_exchange(network, search.routes, search.space, costs, customer)
    if exchange.gain > 0:
        apply_exchange(network, search.routes, search.space, exchange)
        return True
    last_link = best_chain(network, search.routes, costs, search.links, customer)
    if last_link >= 0:
        apply_chain(network, search.routes, search.space, search.links, last_link)
    return last_link >= 0


@routine
def _end_round(
    network: Network, search: GuidedSearch, badness: Badness, guidance: Guidance
) -> None:
    progress, edges = search.progress[0], search.edges
    _descend(network, search)
    progress.moves, progress.rounds = 0, progress.rounds + 1
    travel = 0
    for route in range(search.routes.no_route):
        travel += search.routes.totals[route].travel
    if travel < progress.best:
        progress.best, progress.idle = travel, 0
        progress.best_size = write_walk(network, search.routes, search.best_walk)
    is_stale = progress.idle > guidance.patience
    if is_stale:
        _return_to_best(network, search)
    if is_stale or guidance.rotates:
        weights = _badness_now(badness, guidance, progress.rounds)
        for slot in range(len(edges.tails)):
            if edges.tails[slot]:
                rescore(network, edges, weights, slot)


@inlined
def _descend(network: Network, search: GuidedSearch) -> None:
    space = search.space
    while space.moved_customers.size[0]:
        while space.untidy_routes.size[0]:
            _tidy(network, search, network.outward, pop(space.untidy_routes), widened(0))
        _move_from(network, search, network.outward, pop(space.moved_customers))


@inlined
def _disturb_everything(network: Network, search: GuidedSearch) -> None:
    for route in range(search.routes.no_route):
        note_route(network, search.routes, search.space, route)
    for customer in range(1, network.customer_count + 1):
        push(search.space.moved_customers, customer)


@inlined
def _return_to_best(network: Network, search: GuidedSearch) -> None:
    progress = search.progress[0]
    progress.idle = 0
    load_walk(network, search.routes, search.best_walk[: progress.best_size])
    for route in range(search.routes.no_route):
        note_route(network, search.routes, search.space, route)
    for tail in range(network.customer_count + 1):
        for head in range(network.customer_count + 1):
            search.edges.penalties[tail, head] = 0
            search.penalised[tail, head] = network.outward[tail, head]
