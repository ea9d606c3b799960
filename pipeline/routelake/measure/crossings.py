"""Metric S1 of Arnold and Sörensen (2017): crossings, found through a tree of bounding boxes.

The tree holds the edges between customers, in Z-order so that a box covers edges that lie close
together, however clustered the instance. Depot edges only search it: they never cross each other.
"""

import math

import numpy as np

from routelake.measure.routes import Nodes, Routes
from routelake.problem.distances import Floats
from routelake.search.compiler import inlined, kernel, routine
from routelake.search.geometry import edges_cross

_TAIL, _HEAD, _ROUTE = range(3)
_WEST, _SOUTH, _EAST, _NORTH = range(4)
_LEAF_SIZE = 4
_GRID_BITS = 26  # two such numbers interleave into one that a float holds exactly


@kernel
def crossings_per_customer(routes: Routes) -> float:
    """S1. Only proper crossings count: edges that touch or share an end do not."""
    xy, walk, stops = routes.xy, routes.walk, routes.stops
    edges = _edges_in_z_order(routes)
    boxes = _box_tree(xy, edges)
    total = 0
    for index in range(len(edges)):
        tail, head = edges[index, _TAIL], edges[index, _HEAD]
        total += _crossings_of(xy, edges[:index], boxes, tail, head, edges[index, _ROUTE])
    for route in range(len(stops) - 1):
        for end in (walk[stops[route] + 1], walk[stops[route + 1] - 1]):
            total += _crossings_of(xy, edges, boxes, walk[0], end, np.int32(route))
    return total / (len(xy) - 1)


@kernel
def _edges_in_z_order(routes: Routes) -> Nodes:
    xy, walk, stops = routes.xy, routes.walk, routes.stops
    radius = 1e-300
    for node in range(len(xy)):
        radius = max(radius, abs(xy[node, 0] - xy[0, 0]), abs(xy[node, 1] - xy[0, 1]))
    count = len(xy) - len(stops)
    unsorted, keys, index = np.empty((count, 3), np.int32), np.empty(count), 0
    for route in range(len(stops) - 1):
        for position in range(stops[route] + 1, stops[route + 1] - 1):
            tail, head = walk[position], walk[position + 1]
            unsorted[index, _TAIL], unsorted[index, _HEAD] = tail, head
            unsorted[index, _ROUTE] = route
            key = 0
            for axis in range(2):
                middle = ((xy[tail, axis] + xy[head, axis]) / 2 - xy[0, axis]) / radius
                key |= _spread_bits(int((middle + 1) / 2 * (2**_GRID_BITS - 1))) << axis
            keys[index] = key
            index += 1
    edges, order = np.empty((count, 3), np.int32), np.argsort(keys)
    for index in range(count):
        for column in range(3):
            edges[index, column] = unsorted[order[index], column]
    return edges


@inlined
def _spread_bits(bits: int) -> int:
    """Put a zero before each bit."""
    bits = (bits | bits << 16) & 0x0000FFFF0000FFFF
    bits = (bits | bits << 8) & 0x00FF00FF00FF00FF
    bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F
    bits = (bits | bits << 2) & 0x3333333333333333
    return (bits | bits << 1) & 0x5555555555555555


@kernel
def _box_tree(xy: Floats, edges: Nodes) -> Floats:
    """Box b encloses boxes 2b and 2b + 1; the second half of the boxes enclose the edges."""
    leaf_count = 1
    while leaf_count * _LEAF_SIZE < len(edges):
        leaf_count *= 2
    boxes = np.empty((2 * leaf_count, 4))
    for box in range(len(boxes)):
        boxes[box, _WEST] = boxes[box, _SOUTH] = math.inf
        boxes[box, _EAST] = boxes[box, _NORTH] = -math.inf
    for index in range(len(edges)):
        for node in (edges[index, _TAIL], edges[index, _HEAD]):
            _enclose(boxes, leaf_count + index // _LEAF_SIZE, xy[node, 0], xy[node, 1])
    for box in range(len(boxes) - 1, 1, -1):
        if boxes[box, _WEST] <= boxes[box, _EAST]:
            _enclose(boxes, box // 2, boxes[box, _WEST], boxes[box, _SOUTH])
            _enclose(boxes, box // 2, boxes[box, _EAST], boxes[box, _NORTH])
    return boxes


@inlined
def _enclose(boxes: Floats, box: int, x: float, y: float) -> None:
    boxes[box, _WEST], boxes[box, _EAST] = min(boxes[box, _WEST], x), max(boxes[box, _EAST], x)
    boxes[box, _SOUTH], boxes[box, _NORTH] = min(boxes[box, _SOUTH], y), max(boxes[box, _NORTH], y)


@routine
def _crossings_of(
    xy: Floats, edges: Nodes, boxes: Floats, tail: int, head: int, route: np.int32
) -> int:
    """How many of `edges`, the first so many in the tree, belong to another route and cross."""
    leaf_count, box, count = len(boxes) // 2, 1, 0
    first, size = 0, leaf_count * _LEAF_SIZE  # the edges under the box
    while first < len(edges):
        if _may_pass_through(xy, tail, head, boxes, box):
            if box < leaf_count:
                box, size = 2 * box, size // 2
                continue
            for other in range(first, min(first + size, len(edges))):
                if edges[other, _ROUTE] != route:
                    count += edges_cross(xy, tail, head, edges[other, _TAIL], edges[other, _HEAD])
        first, box = first + size, box + 1
        while box % 2 == 0:
            box, size = box // 2, size * 2
    return count


@inlined
def _may_pass_through(xy: Floats, tail: int, head: int, boxes: Floats, box: int) -> bool:
    x, y = xy[tail, 0], xy[tail, 1]
    run, rise = xy[head, 0] - x, xy[head, 1] - y
    west, east = boxes[box, _WEST] - x, boxes[box, _EAST] - x
    south, north = boxes[box, _SOUTH] - y, boxes[box, _NORTH] - y
    overlaps = (west <= max(0.0, run)) & (east >= min(0.0, run))
    overlaps &= (south <= max(0.0, rise)) & (north >= min(0.0, rise))
    # The box must also have corners on both sides of the edge's line.
    centre_aside = abs(run * (south + north) - rise * (west + east))
    extent_aside = abs(run) * (north - south) + abs(rise) * (east - west)
    return overlaps & (centre_aside <= extent_aside * (1 + 1e-9))
