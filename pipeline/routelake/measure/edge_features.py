"""Scale-free features of the edge between any two nodes, from lengths and demands alone.

An edge's inner end is the one nearer to the depot, so naming the ends the other way round changes
nothing. A node's spacing is the mean distance to its nearest few customers.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from routelake.measure.lengths import undirected_lengths
from routelake.problem.distances import Floats
from routelake.problem.instance import Instance
from routelake.search.compiler import inlined, kernel, routine
from routelake.search.neighbours import nearest_customers

Nodes = NDArray[np.int32]
Features = NDArray[np.float32]

EDGE_FEATURES = {
    "is_depot_edge": "Whether the edge starts at the depot",
    "inner_length": "Length over the spacing of customers at the inner end",
    "outer_length": "Length over the spacing of customers at the outer end",
    "inner_rank": "Rank of the outer end among the inner end's neighbours",
    "outer_rank": "Rank of the inner end among the outer end's neighbours",
    "rank_sum": "Sum of each end's rank among the other's neighbours",
    "customers_between": "Customers nearer to both ends than these are to each other",
    "detour": "Relative extra length of going through a customer between the ends",
    "radial_share": "Share of the length that leads away from the depot",
    "sideways": "Length across the direction of the depot, over the local spacing",
    "saving": "Clarke and Wright's saving over the round trip to the outer end",
    "remoteness": "The outer end's distance from the depot over the mean distance",
    "loads_nearer": "Vehicle loads of demand nearer to the depot than the outer end",
    "inner_exposure": "Share of the inner end's close neighbours that lie nearer to the depot",
    "outer_exposure": "Share of the outer end's close neighbours that lie nearer to the depot",
    "inner_demand": "The inner end's demand over the capacity",
    "outer_demand": "The outer end's demand over the capacity",
    "joint_demand": "The demand of both ends over twice the mean demand",
    "route_size": "Customers per vehicle load",
}
"""The columns of `edge_features`, in order. Those that a depot edge lacks are NaN.

Ranks count from 0, and stop at `LISTED_NEIGHBOURS`.
"""

LISTED_NEIGHBOURS = 20
_SPACING_NEIGHBOURS = 5
_CLOSE_NEIGHBOURS = 10
_FEATURE_COUNT = len(EDGE_FEATURES)


class Surroundings(NamedTuple):
    """What edge features need to know about each node.

    `gaps[i, k]` is the distance from node i to `neighbours[i, k]`, and `loads` are demands over
    the capacity.
    """

    neighbours: Nodes
    gaps: Floats
    spacing: Floats
    reach: Floats
    remoteness: Floats
    exposure: Floats
    loads: Floats
    loads_nearer: Floats
    route_size: float


def surroundings_of(instance: Instance) -> Surroundings:
    """Describe each node once, for any number of edges."""
    nodes = np.arange(len(instance.demands))
    neighbours = np.array(nearest_customers(instance, LISTED_NEIGHBOURS), np.int32, order="C")
    gaps = np.ascontiguousarray(undirected_lengths(instance, nodes[:, None], neighbours), float)
    reach = undirected_lengths(instance, 0, nodes).astype(float)
    reach[0] = 0.0
    mean_reach = reach[1:].mean() or 1.0
    loads = instance.demands / instance.capacity
    by_reach = np.argsort(reach, kind="stable")
    loads_before = np.concatenate([[0.0], np.cumsum(loads[by_reach])])
    return Surroundings(
        neighbours=neighbours,
        gaps=gaps,
        # Stops at one address have no spacing, so a floor keeps their ratios finite.
        spacing=np.maximum(_row_means(gaps[:, :_SPACING_NEIGHBOURS]), 1e-6 * mean_reach),
        reach=reach,
        remoteness=reach / mean_reach,
        exposure=_row_means(reach[neighbours[:, :_CLOSE_NEIGHBOURS]] < reach[:, None]),
        loads=loads,
        loads_nearer=loads_before[np.searchsorted(reach[by_reach], reach)],
        route_size=float(instance.customer_count / max(1.0, loads.sum())),
    )


def edge_features(
    instance: Instance, tails: ArrayLike, heads: ArrayLike, around: Surroundings | None = None
) -> Features:
    """A row of `EDGE_FEATURES` for each pair of node numbers, which broadcast and are flattened."""
    tails, heads = (np.array(ends, np.int32).ravel() for ends in np.broadcast_arrays(tails, heads))
    if len(tails) and min(tails.min(), heads.min()) < 0:
        raise IndexError("node numbers start at 0")
    lengths = undirected_lengths(instance, tails, heads).astype(float)
    return _describe_all(around or surroundings_of(instance), tails, heads, lengths)


def candidate_edges(around: Surroundings) -> tuple[Nodes, Nodes]:
    """Each customer's edges to the depot and to its listed neighbours, once, lower node first."""
    node_count = len(around.reach)
    customers = np.arange(1, node_count)[:, None]
    partners = np.hstack([np.zeros_like(customers), around.neighbours[1:]])
    codes = np.minimum(customers, partners) * node_count + np.maximum(customers, partners)
    tails, heads = np.divmod(np.unique(codes), node_count)
    return tails.astype(np.int32), heads.astype(np.int32)


def _row_means(table: NDArray) -> Floats:
    return table.sum(axis=1) / max(1, table.shape[1])


@kernel
def _describe_all(around: Surroundings, tails: Nodes, heads: Nodes, lengths: Floats) -> Features:
    table = np.empty((len(tails), _FEATURE_COUNT), np.float32)
    scratch = np.empty(len(around.reach))
    scratch[:] = math.inf
    for edge in range(len(tails)):
        inner, outer = min(tails[edge], heads[edge]), max(tails[edge], heads[edge])
        if around.reach[outer] < around.reach[inner]:
            inner, outer = outer, inner
        _describe(around, inner, outer, lengths[edge], scratch, table[edge])
    return table


@routine
def _describe(
    around: Surroundings, inner: int, outer: int, length: float, scratch: Floats, row: Features
) -> None:
    inner_rank, outer_rank = _rank(around, inner, length), _rank(around, outer, length)
    between, way_round = _customers_between(around, inner, outer, length, scratch)
    inner_reach, outer_reach = around.reach[inner], around.reach[outer]
    radial = min(length, outer_reach - inner_reach)
    both_spacings = (around.spacing[inner] + around.spacing[outer]) / 2
    joint_load = around.loads[inner] + around.loads[outer]
    if_customer = 1.0 if inner > 0 else math.nan
    values = (
        1.0 if inner == 0 else 0.0,
        length / around.spacing[inner] * if_customer,
        length / around.spacing[outer],
        inner_rank * if_customer,
        outer_rank,
        (inner_rank + outer_rank) * if_customer,
        between,
        way_round / length - 1 if between > 0 else math.nan,
        radial / length * if_customer,
        math.sqrt(length * length - radial * radial) / both_spacings * if_customer,
        (inner_reach + outer_reach - length) / (2 * outer_reach) * if_customer,
        around.remoteness[outer],
        around.loads_nearer[outer],
        around.exposure[inner] * if_customer,
        around.exposure[outer],
        around.loads[inner] * if_customer,
        around.loads[outer],
        joint_load * around.route_size / 2,
        around.route_size,
    )
    for column in range(_FEATURE_COUNT):
        row[column] = values[column] if math.isfinite(values[column]) else math.nan


@inlined
def _rank(around: Surroundings, node: int, length: float) -> float:
    rank = 0.0
    for gap in around.gaps[node]:
        rank += gap < length
    return rank


@inlined
def _customers_between(
    around: Surroundings, inner: int, outer: int, length: float, scratch: Floats
) -> tuple[float, float]:
    """Their count and the shortest way through one. `scratch` is all infinite before and after."""
    neighbours, gaps = around.neighbours, around.gaps
    for rank in range(neighbours.shape[1]):
        scratch[neighbours[inner, rank]] = gaps[inner, rank]
    count, shortest = 0.0, math.inf
    for rank in range(neighbours.shape[1]):
        node = neighbours[outer, rank]
        from_inner = scratch[node] if inner > 0 else around.reach[node]
        if max(from_inner, gaps[outer, rank]) < length:
            count, shortest = count + 1, min(shortest, from_inner + gaps[outer, rank])
    for node in neighbours[inner]:
        scratch[node] = math.inf
    return count, shortest
