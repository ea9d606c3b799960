"""Route crossover: a child takes a patch of adjacent routes from a donor, and the rest from a host.

The patch and the host's routes that it replaces grow together, each by the route that the other
side overlaps most, so that few customers end up in both or in neither. It is akin to the selective
route exchange of Nagata and Kobayashi (2010).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from routelake.search.chance import Stream, below, uniform
from routelake.search.compiler import inlined, kernel, widened
from routelake.search.network import Walk

_MOST_ROUTES = 16
_NEVER = 2**30


class Parent(NamedTuple):
    """A solution, indexed. Route r is `walk[starts[r] : starts[r + 1] - 1]`.

    `edges` has one number per customer, equal in two solutions if it has the same two neighbours.
    """

    walk: Walk
    starts: Walk
    route_of: Walk
    edges: NDArray[np.int64]


class Side(NamedTuple):
    """A parent's routes: when each joined the patch, and its overlap with the other's patch."""

    parent: Parent
    joined_at: Walk
    overlap: Walk


def as_parent(walk: Walk) -> Parent:
    is_depot = walk == 0
    inner = np.flatnonzero(~is_depot)
    customers, before, after = walk[inner], walk[inner - 1], walk[inner + 1]
    route_of, edges = np.zeros(len(inner) + 1, np.int32), np.zeros(len(inner) + 1, np.int64)
    route_of[customers] = np.cumsum(is_depot)[inner] - 1
    edges[customers] = np.maximum(before, after).astype(np.int64) << 32 | np.minimum(before, after)
    return Parent(walk, np.flatnonzero(is_depot).astype(np.int32) + 1, route_of, edges)


def cross(host: Parent, donor: Parent, stream: Stream) -> tuple[Walk, Walk] | None:
    """A child, which may lack customers, and those at the patch's seam; None for equal parents."""
    differing = np.flatnonzero(host.edges != donor.edges)
    if not len(differing):
        return None
    sides = [
        Side(
            parent, np.full(len(parent.starts) - 1, _NEVER, np.int32), np.zeros_like(parent.starts)
        )
        for parent in (host, donor)
    ]
    child, is_seam = (
        np.zeros(len(host.walk) + len(donor.walk), np.int32),
        np.zeros(len(host.edges), bool),
    )
    size = _cross(sides[0], sides[1], differing, stream, child, is_seam)
    return child[:size], np.flatnonzero(is_seam).astype(np.int32)


@kernel
def _cross(
    host: Side,
    donor: Side,
    differing: NDArray[np.intp],
    stream: Stream,
    child: Walk,
    is_seam: NDArray[np.bool_],
) -> int:
    seed = differing[below(stream, len(differing))]
    last_step = _grow_patch(host, donor, widened(donor.parent.route_of[seed]), stream)
    for customer in range(1, len(is_seam)):
        is_replaced = _is_in_patch(host, customer, last_step)
        is_seam[customer] = is_replaced != _is_in_patch(donor, customer, last_step)
    # A customer in both parts stays in one of them, the same for all.
    donor_yields = below(stream, 2) == 0
    size = _copy_routes(host, last_step, False, is_seam, not donor_yields, child, widened(1))
    size = _copy_routes(donor, last_step, True, is_seam, donor_yields, child, size)
    is_seam[seed] = True
    return size


@inlined
def _grow_patch(host: Side, donor: Side, route: int, stream: Stream) -> int:
    """Add routes in pairs, and return the step in the later half with the shortest seam."""
    steps = 1 + below(stream, min(_MOST_ROUTES, len(donor.joined_at) // 2 + 1))
    seam, shortest, best_step = 0, _NEVER, 0
    for step in range(steps):
        seam += _join(donor, host, route, step)
        route = _most_overlapped(host, stream)
        if route >= 0:
            seam += _join(host, donor, route, step)
        route = _most_overlapped(donor, stream)
        if (step >= steps // 2 or seam == 0 or route < 0) and seam <= shortest:
            shortest, best_step = seam, step
        if route < 0:
            break
    return best_step


@inlined
def _join(side: Side, other: Side, route: int, step: int) -> int:
    """Add a route to its side of the patch, and return how much longer the seam becomes."""
    side.joined_at[route], growth = step, 0
    for index in range(side.parent.starts[route], side.parent.starts[route + 1] - 1):
        other_route = other.parent.route_of[side.parent.walk[index]]
        other.overlap[other_route] += 1
        growth += 1 if other.joined_at[other_route] == _NEVER else -1
    return growth


@inlined
def _most_overlapped(side: Side, stream: Stream) -> int:
    best, best_share = -1, 0.0
    for route in range(len(side.joined_at)):
        if side.joined_at[route] == _NEVER and side.overlap[route]:
            size = side.parent.starts[route + 1] - side.parent.starts[route] - 1
            share = side.overlap[route] / size + 0.01 * uniform(stream)
            if share > best_share:
                best, best_share = route, share
    return best


@inlined
def _is_in_patch(side: Side, customer: int, last_step: int) -> bool:
    return side.joined_at[side.parent.route_of[customer]] <= last_step


@inlined
def _copy_routes(
    side: Side,
    last_step: int,
    in_patch: bool,
    is_seam: NDArray[np.bool_],
    yields: bool,
    child: Walk,
    size: int,
) -> int:
    for index in range(1, len(side.parent.walk)):
        node = side.parent.walk[index]
        if node == 0:
            size += child[size - 1] != 0
        elif _is_in_patch(side, node, last_step) == in_patch and not (yields and is_seam[node]):
            child[size] = node
            size += 1
    return size
