"""A solution laid out once, in the form that all its metrics read."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from routelake.measure.lengths import undirected_lengths
from routelake.problem.distances import Floats
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.search.compiler import kernel
from routelake.search.geometry import offset_from_axis

Nodes = NDArray[np.int32]

_WALKS_AT_ONCE = 16


class Routes(NamedTuple):
    """Routes in canonical form, so that their order and direction change no metric by one bit.

    Route r runs from the depot at `walk[stops[r]]` to the depot at `walk[stops[r + 1]]`. Its
    centre is the mean of its customers and the depot, and its axis runs from depot to centre.

    Attributes
    ----------
    legs
        The length from each position of the walk to the next.
    reach, bearings
        Each node's distance and direction from the depot. A node at the depot has no bearing.
    offsets
        Each node's signed distance from its route's axis.
    """

    walk: Nodes
    stops: Nodes
    legs: Floats
    xy: Floats
    reach: Floats
    bearings: Floats
    centres: Floats
    offsets: Floats


def routes_of(instance: Instance, walks: Sequence[NDArray[np.integer]]) -> Iterator[Routes]:
    """Lay out solutions of one instance, sharing what depends on the instance alone."""
    node_count = len(instance.demands)
    plane = np.zeros((node_count, 2)) if instance.plane is None else instance.plane
    xy = np.array(plane, dtype=np.float64, order="C")
    reach, bearings = undirected_lengths(instance, 0, np.arange(node_count)), _bearings(xy)
    for start in range(0, len(walks), _WALKS_AT_ONCE):
        batch = walks[start : start + _WALKS_AT_ONCE]
        laid_out = [_canonical(np.array(walk, dtype=np.int32), node_count) for walk in batch]
        if any(len(stops) < 2 for _, stops in laid_out):
            raise InputError(f"a solution must visit each customer of {instance.name} once")
        joined = np.concatenate([walk for walk, _ in laid_out])
        legs = undirected_lengths(instance, joined[:-1], joined[1:])
        for walk, stops in laid_out:
            own_legs, legs = legs[: len(walk) - 1], legs[len(walk) :]
            yield Routes(walk, stops, own_legs, xy, reach, bearings, *_axes(xy, walk, stops))


@kernel
def _bearings(xy: Floats) -> Floats:
    """Each node's direction from the depot in radians, or NaN if it lies at the depot."""
    bearings = np.empty(len(xy))
    for node in range(len(xy)):
        east, north = xy[node, 0] - xy[0, 0], xy[node, 1] - xy[0, 1]
        bearings[node] = math.atan2(north, east) if east != 0 or north != 0 else math.nan
    return bearings


@kernel
def _canonical(given: Nodes, node_count: int) -> tuple[Nodes, Nodes]:
    """Each route from its lower end, in order of that end. No stops, if the walk is unsound."""
    walk, stops = np.zeros(2 * node_count, np.int32), np.zeros(node_count, np.int32)
    place = np.zeros(node_count, np.int32)
    for position in range(1, len(given) - 1):
        node = given[position]
        if node < 0 or node >= node_count or (node > 0 and place[node] > 0):
            return walk, stops[:0]
        place[node] = position
    size, route_count = 1, 0
    for node in range(1, node_count):
        position = place[node]
        if position == 0 or given[0] != 0 or given[-1] != 0:
            return walk, stops[:0]
        if given[position] == 0 or (given[position - 1] != 0 and given[position + 1] != 0):
            continue  # its route is already copied, or does not end here
        step = 1 if given[position - 1] == 0 else -1
        while given[position] != 0:
            walk[size] = given[position]
            given[position] = 0
            size, position = size + 1, position + step
        size, route_count = size + 1, route_count + 1
        stops[route_count] = size - 1
    return walk[:size], stops[: route_count + 1]


@kernel
def _axes(xy: Floats, walk: Nodes, stops: Nodes) -> tuple[Floats, Floats]:
    centres, offsets = np.empty((len(stops) - 1, 2)), np.zeros(len(xy))
    for route in range(len(centres)):
        customers = walk[stops[route] + 1 : stops[route + 1]]
        for axis in range(2):
            total = 0.0
            for node in customers:
                total += xy[node, axis] - xy[0, axis]
            centres[route, axis] = xy[0, axis] + total / (len(customers) + 1)
        if len(customers) > 1:
            for node in customers:
                offsets[node] = offset_from_axis(xy, node, centres[route, 0], centres[route, 1])
    return centres, offsets
