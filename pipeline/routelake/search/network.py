"""An instance as kernels see it: whole numbers, neighbour lists, and customers renumbered.

Whole numbers make every cost difference exact. Lengths and demands are rounded up and limits
down, so what is feasible here is feasible in the instance.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from routelake.problem.distances import EARTH_RADIUS_KM, Convention, Floats
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution
from routelake.problem.verifier import TOLERANCE
from routelake.search.compiler import inlined, widened
from routelake.search.neighbours import locality_order, nearest_customers, positions

Wholes = NDArray[np.int64]
Walk = NDArray[np.int32]

LONGEST_EDGE = 10**11
NO_LIMIT = 2**62
LARGEST_MATRIX = 2000
"""Above this many customers, lengths are computed from coordinates as they are needed."""

_LARGEST_CAPACITY = 10**15
# Rounding up must leave 0.1 * 10^10, a hair over 10^9 in binary, at 10^9.
_ROUND_UP = 1 - 1e-4
_STEPS_AND_OFFSET = {
    Convention.ROUND: (1, 0.5),
    Convention.TRUNC1: (10, 0.0),
    Convention.FLOOR: (1, 0.0),
    Convention.CEIL: (1, 1 - 1e-9),
}


class Ruler(NamedTuple):
    """Turns a straight distance d into the length floor(d * steps + offset) * step_length."""

    steps: float
    offset: float
    step_length: int
    is_spherical: bool


class Network(NamedTuple):
    """The read-only data of a search. `outward[i, j]` and `inward[j, i]` hold the same length."""

    customer_count: int
    places: NDArray[np.uint32]
    has_matrix: bool
    outward: Wholes
    inward: Wholes
    points: Floats
    ruler: Ruler
    is_symmetric: bool
    neighbours: NDArray[np.uint32]
    depot_lengths: Wholes
    demands: Wholes
    service_times: Wholes
    capacity: int
    length_limit: int
    fleet_limit: int
    fleet_minimum: int


@dataclass(frozen=True)
class Encoding:
    """A network, with the way back to its instance.

    `instance` is renumbered as the network is: its node k is the user's node `order[k]`. One unit
    of the user's length is `unit` in the network.
    """

    network: Network
    instance: Instance
    order: NDArray[np.intp]
    unit: float

    def walk_of(self, solution: Solution) -> Walk:
        return np.argsort(self.order)[solution.walk()].astype(np.int32)

    def solution_of(self, walk: Walk) -> Solution:
        return Solution.from_walk(self.order[walk])


def encode(instance: Instance, neighbour_count: int, *, dense: bool = False) -> Encoding:
    """Prepare an instance for search; `dense` asks for a matrix whatever the size."""
    order = locality_order(instance)
    instance = _renumbered(instance, order)
    count = instance.customer_count
    neighbours = nearest_customers(instance, neighbour_count)
    unit = _power_of_ten_below(LONGEST_EDGE / _longest_useful_length(instance, neighbours))
    load_unit = _power_of_ten_below(_LARGEST_CAPACITY / instance.capacity)

    has_matrix = dense or instance.matrix is not None or count <= LARGEST_MATRIX
    outward = _whole_lengths(instance.full_matrix() if has_matrix else np.empty((0, 0)), unit)
    np.fill_diagonal(outward, 0)
    service = np.zeros(count + 1) if instance.service_times is None else instance.service_times
    network = Network(
        customer_count=count,
        places=np.pad(np.arange(count + 1, dtype=np.uint32), (0, count)),
        has_matrix=has_matrix,
        outward=outward,
        inward=outward if instance.is_symmetric else outward.T.copy(),
        points=np.empty((0, 3)) if has_matrix else np.ascontiguousarray(positions(instance)),
        ruler=_ruler(instance.distances, unit),
        is_symmetric=instance.is_symmetric,
        neighbours=neighbours.view(np.uint32),
        depot_lengths=_whole_lengths(instance.lengths(0, np.arange(count + 1)), unit),
        demands=np.ceil(instance.demands * load_unit).astype(np.int64),
        service_times=_whole_lengths(service, unit),
        capacity=_whole_limit(instance.capacity, load_unit),
        length_limit=_whole_limit(instance.route_length_limit, unit),
        fleet_limit=int(min(count, instance.fleet_limit or count)),
        fleet_minimum=int(instance.fleet_minimum),
    )
    return Encoding(network, instance, order, unit)


@inlined
def place_of(network: Network, node: int) -> int:
    """Where a node of the route state is: each route's own depot node is at place 0."""
    return widened(network.places[np.uint32(node)])


@inlined
def neighbour_of(network: Network, node: int, rank: int) -> int:
    return widened(network.neighbours[node, rank])


@inlined
def length(network: Network, tail: int, head: int) -> int:
    """The length from one node to another."""
    tail, head = place_of(network, tail), place_of(network, head)
    if network.has_matrix:
        return network.outward[np.uint32(tail), np.uint32(head)]
    return _measured(network, np.uint32(tail), np.uint32(head))


@inlined
def length_into(network: Network, head: int, tail: int) -> int:
    """`length(tail, head)`, read from the head's row, for loops that keep the head fixed."""
    tail, head = place_of(network, tail), place_of(network, head)
    if network.has_matrix:
        return network.inward[np.uint32(head), np.uint32(tail)]
    return _measured(network, np.uint32(tail), np.uint32(head))


@inlined
def _measured(network: Network, tail: np.uint32, head: np.uint32) -> int:
    points, ruler = network.points, network.ruler
    east, north = points[tail, 0] - points[head, 0], points[tail, 1] - points[head, 1]
    if ruler.is_spherical:
        up = points[tail, 2] - points[head, 2]
        half_chord = math.sqrt(east * east + north * north + up * up) / 2
        distance = 2 * EARTH_RADIUS_KM * math.asin(min(half_chord, 1.0))
    else:
        distance = math.sqrt(east * east + north * north)
    return int(distance * ruler.steps + ruler.offset) * ruler.step_length


def _renumbered(instance: Instance, order: NDArray[np.intp]) -> Instance:
    def reordered(values: Floats | None) -> Floats | None:
        return None if values is None else values[order]

    return replace(
        instance,
        demands=instance.demands[order],
        coordinates=reordered(instance.coordinates),
        matrix=None if instance.matrix is None else instance.matrix[np.ix_(order, order)],
        service_times=reordered(instance.service_times),
        time_windows=reordered(instance.time_windows),
        ids=None,
    )


def _longest_useful_length(instance: Instance, neighbours: NDArray[np.int32]) -> float:
    nodes = np.arange(instance.customer_count + 1)
    if instance.matrix is None:
        lost_to_rounding = instance.distances in _STEPS_AND_OFFSET
        longest = 2 * (instance.lengths(0, nodes).max() + lost_to_rounding)
    else:
        # A huge entry that stands for "no road" must not cost the real ones their precision.
        ends = nodes[:, None], neighbours[:, :1]
        roads = np.minimum(instance.lengths(*ends), instance.lengths(*reversed(ends)))
        longest = min(instance.matrix.max(), 1e6 * roads.max(initial=0) or math.inf)
    service = 0 if instance.service_times is None else instance.service_times.max()
    return float(max(longest, service)) or 1.0


def _ruler(convention: Convention, unit: float) -> Ruler:
    steps, offset = _STEPS_AND_OFFSET.get(convention, (math.inf, 0.0))
    if steps > unit:
        return Ruler(unit, _ROUND_UP, 1, convention is Convention.GREAT_CIRCLE)
    return Ruler(float(steps), offset, round(unit / steps), False)


def _power_of_ten_below(value: float) -> float:
    return 10.0 ** math.floor(math.log10(value))


def _whole_lengths(lengths: Floats, unit: float) -> Wholes:
    return np.minimum(lengths * unit + _ROUND_UP, LONGEST_EDGE).astype(np.int64, order="C")


def _whole_limit(limit: float | None, unit: float) -> int:
    return NO_LIMIT if limit is None else int(min(limit * unit * (1 + TOLERANCE / 2), NO_LIMIT))
