"""The edges of the current solution, and which of them a guided search penalises next.

Badness is (length + width) x (1 + 0.1 crossings) x factor / (1 + penalties), of which a `Badness`
switches the terms on or off: equations 2 and 3 of Arnold and Sörensen (2017). Widths and crossing
counts are kept up to date for the routes that change, never recomputed for the whole solution.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from routelake.problem.distances import Floats
from routelake.search.compiler import inlined, routine, widened
from routelake.search.geometry import offset_from_axis, point, segments_cross
from routelake.search.neighbourhood import Workspace, pop
from routelake.search.network import Network, Walk, Wholes, length, place_of
from routelake.search.routes import Routes, after, depot_of, is_depot


class Badness(NamedTuple):
    """The weights of the terms, and a factor per pair of nodes unless `factors` is empty."""

    length_weight: float
    width_weight: float
    crossing_weight: float
    factors: NDArray[np.float32]


class Edges(NamedTuple):
    """A table with a slot per edge in use. A free slot has the tail 0 and the score -1.

    `slots` holds each customer's two edges, or -1; a lone customer has one. `ends` repeats the
    coordinates of tails and heads in four rows, so that counting crossings reads memory in order.
    """

    plane: Floats
    tails: Walk
    heads: Walk
    ends: Floats
    widths: Floats
    crossings: Walk
    is_crossed: NDArray[np.bool_]
    scores: Floats
    slots: Walk
    free_slots: Walk
    free_count: Wholes
    penalties: NDArray[np.int32]


def new_edges(network: Network, routes: Routes, plane: Floats) -> Edges:
    """An empty table. `update_edges` fills it from the routes that are listed as reshaped."""
    size, nodes = len(routes.nodes), network.customer_count + 1
    tails, heads, crossings = np.zeros((3, size), np.int32)
    return Edges(
        plane=np.ascontiguousarray(plane),
        tails=tails,
        heads=heads,
        ends=np.zeros((4, size)),
        widths=np.zeros(size),
        crossings=crossings,
        is_crossed=np.zeros(size, np.bool_),
        scores=np.full(size, -1.0),
        slots=np.full((nodes, 2), -1, np.int32),
        free_slots=np.arange(size, dtype=np.int32)[::-1].copy(),
        free_count=np.array([size]),
        penalties=np.zeros((nodes, nodes), np.int32),
    )


@routine
def update_edges(
    network: Network, routes: Routes, space: Workspace, edges: Edges, badness: Badness
) -> None:
    """Catch up with the routes that have changed since the last call."""
    changed = space.reshaped_routes
    for index in range(changed.size[0]):
        _drop_lost_edges(network, routes, edges, badness, changed.items[index])
    while changed.size[0]:
        route = pop(changed)
        centre_x, centre_y = _centre(network, routes, edges.plane, route)
        tail = depot_of(network, route)
        for _ in range(routes.totals[route].count + (routes.totals[route].count > 1)):
            head = after(routes, tail)
            slot = _slot_of(
                network, edges, badness, place_of(network, tail), place_of(network, head)
            )
            if badness.width_weight:
                edges.widths[slot] = abs(
                    offset_from_axis(edges.plane, edges.tails[slot], centre_x, centre_y)
                    - offset_from_axis(edges.plane, edges.heads[slot], centre_x, centre_y)
                )
            rescore(network, edges, badness, slot)
            tail = head


@inlined
def rescore(network: Network, edges: Edges, badness: Badness, slot: int) -> None:
    """Recompute one edge's badness from its stored width, crossings and penalties."""
    tail, head = edges.tails[slot], edges.heads[slot]
    score = badness.length_weight * length(network, tail, head)
    score += badness.width_weight * edges.widths[slot]
    score *= 1 + badness.crossing_weight * edges.crossings[slot]
    if badness.factors.size:
        score *= badness.factors[tail, head]
    edges.scores[slot] = score / (1 + edges.penalties[tail, head])


@inlined
def worst_edge(edges: Edges) -> int:
    """The slot with the highest score."""
    # Scores of 0 and up order as their bits do, and integer maxima vectorise.
    bits = edges.scores.view(np.int64)
    highest = 0
    for slot in range(len(bits)):
        highest = max(highest, bits[slot])
    slot = 0
    while bits[slot] != highest:
        slot += 1
    return slot


@inlined
def _drop_lost_edges(
    network: Network, routes: Routes, edges: Edges, badness: Badness, route: int
) -> None:
    customer = routes.nodes[depot_of(network, route)].after
    while not is_depot(network, customer):
        node = routes.nodes[customer]
        for side in range(2):
            slot = widened(edges.slots[customer, side])
            other = edges.tails[slot] + edges.heads[slot] - customer
            kept = other == place_of(network, node.before) or other == place_of(network, node.after)
            if slot >= 0 and not kept:
                _drop(network, edges, badness, slot)
        customer = node.after


@inlined
def _drop(network: Network, edges: Edges, badness: Badness, slot: int) -> None:
    if edges.crossings[slot]:
        _count_crossings(network, edges, badness, slot, widened(-1))
    for end in (edges.tails[slot], edges.heads[slot]):
        edges.slots[end, 0 if edges.slots[end, 0] == slot else 1] = -1
    edges.tails[slot] = edges.heads[slot] = 0
    edges.scores[slot] = -1
    for row in range(4):
        edges.ends[row, slot] = 0
    edges.free_slots[edges.free_count[0]] = slot
    edges.free_count[0] += 1


@inlined
def _slot_of(network: Network, edges: Edges, badness: Badness, one: int, other: int) -> int:
    """The slot of an edge, which is added if it is new. Its tail is always a customer."""
    tail, head = max(one, other), min(one, other)
    for side in range(2):
        slot = widened(edges.slots[tail, side])
        if slot >= 0 and edges.heads[slot] == head:
            return slot
    edges.free_count[0] -= 1
    slot = widened(edges.free_slots[edges.free_count[0]])
    edges.tails[slot], edges.heads[slot] = tail, head
    for end in (tail, head):
        edges.slots[end, 0 if edges.slots[end, 0] < 0 else 1] = slot
    if badness.crossing_weight:
        edges.ends[0, slot], edges.ends[1, slot] = edges.plane[tail, 0], edges.plane[tail, 1]
        edges.ends[2, slot], edges.ends[3, slot] = edges.plane[head, 0], edges.plane[head, 1]
        _count_crossings(network, edges, badness, slot, widened(1))
    return slot


@routine
def _count_crossings(
    network: Network, edges: Edges, badness: Badness, slot: int, change: int
) -> None:
    """Add `change` to the counts of an edge and of each edge that it crosses."""
    tail, head = point(edges.plane, edges.tails[slot]), point(edges.plane, edges.heads[slot])
    ends, found = edges.ends, 0
    for other in range(len(edges.tails)):
        other_tail, other_head = (ends[0, other], ends[1, other]), (ends[2, other], ends[3, other])
        crosses = segments_cross(tail, head, other_tail, other_head)
        edges.is_crossed[other] = crosses
        found += crosses
    edges.crossings[slot] += change * found
    other = 0
    while found:
        if edges.is_crossed[other]:
            edges.crossings[other] += change
            rescore(network, edges, badness, other)
            found -= 1
        other += 1


@inlined
def _centre(network: Network, routes: Routes, plane: Floats, route: int) -> tuple[float, float]:
    east, north = plane[0, 0], plane[0, 1]
    customer = routes.nodes[depot_of(network, route)].after
    while not is_depot(network, customer):
        east, north = east + plane[customer, 0], north + plane[customer, 1]
        customer = routes.nodes[customer].after
    return east / (routes.totals[route].count + 1), north / (routes.totals[route].count + 1)
