"""Metrics S2 to S10 of Arnold and Sörensen (2017, section 3.3), one kernel each."""

import math

import numpy as np

from routelake.measure.routes import Nodes, Routes
from routelake.problem.distances import Floats
from routelake.search.compiler import inlined, kernel


@inlined
def _route_count(routes: Routes) -> int:
    return len(routes.stops) - 1


@inlined
def _customer_count(routes: Routes) -> int:
    return len(routes.xy) - 1


@kernel
def _customers(routes: Routes, route: int) -> Nodes:
    return routes.walk[routes.stops[route] + 1 : routes.stops[route + 1]]


@inlined
def _angle_between(first: float, second: float) -> float:
    turn = abs(first - second)
    return min(turn, 2 * math.pi - turn)


@kernel
def longest_edge(routes: Routes) -> float:
    """S2. A route of one customer counts as 0."""
    total = 0.0
    for route in range(_route_count(routes)):
        longest = 0.0
        for leg in range(routes.stops[route] + 1, routes.stops[route + 1] - 1):
            longest = max(longest, routes.legs[leg])
        total += longest
    return total / _route_count(routes)


@kernel
def depot_edge(routes: Routes) -> float:
    """S3."""
    total = 0.0
    for route in range(_route_count(routes)):
        total += routes.legs[routes.stops[route]] + routes.legs[routes.stops[route + 1] - 1]
    return total / (2 * _route_count(routes))


@kernel
def separation(routes: Routes) -> float:
    """S4. It is 0 for a single route."""
    total, count, centres = 0.0, _route_count(routes), routes.centres
    for first in range(count):
        for second in range(first):
            east = centres[first, 0] - centres[second, 0]
            north = centres[first, 1] - centres[second, 1]
            total += math.sqrt(east * east + north * north)
    return total / max(1, count * (count - 1) // 2)


@kernel
def width(routes: Routes) -> float:
    """S5."""
    total = 0.0
    for route in range(_route_count(routes)):
        left, right = -math.inf, math.inf
        for node in _customers(routes, route):
            left, right = max(left, routes.offsets[node]), min(right, routes.offsets[node])
        total += left - right
    return total / _route_count(routes)


@kernel
def span(routes: Routes) -> float:
    """S6, from the largest angle at the depot between two customers, which is at most pi."""
    total, bearings = 0.0, np.empty(len(routes.xy))
    for route in range(_route_count(routes)):
        count = 0
        for node in _customers(routes, route):
            bearings[count] = routes.bearings[node]
            count += not math.isnan(bearings[count])
        total += _largest_angle(bearings[:count])
    return total / _route_count(routes)


@kernel
def _largest_angle(bearings: Floats) -> float:
    lowest, highest = math.inf, -math.inf
    for bearing in bearings:
        lowest, highest = min(lowest, bearing), max(highest, bearing)
    if highest - lowest <= math.pi:
        return max(0.0, highest - lowest)
    # Each customer's widest partner lies just before or just after the opposite direction.
    order, largest, far = np.argsort(bearings), 0.0, 1
    for near in order:
        while far < len(order) - 1 and bearings[order[far]] - bearings[near] < math.pi:
            far += 1
        for partner in order[far - 1 : far + 1]:
            largest = max(largest, _angle_between(bearings[near], bearings[partner]))
    return largest


@kernel
def mean_offset(routes: Routes) -> float:
    """S7."""
    total = 0.0
    for offset in routes.offsets:
        total += abs(offset)
    return total / _customer_count(routes)


@kernel
def mean_angle(routes: Routes) -> float:
    """S8. A customer or a centre that lies at the depot counts as 0."""
    total = 0.0
    for route in range(_route_count(routes)):
        east = routes.centres[route, 0] - routes.xy[0, 0]
        north = routes.centres[route, 1] - routes.xy[0, 1]
        if len(_customers(routes, route)) == 1 or (east == 0 and north == 0):
            continue
        axis = math.atan2(north, east)
        for node in _customers(routes, route):
            if not math.isnan(routes.bearings[node]):
                total += _angle_between(axis, routes.bearings[node])
    return total / _customer_count(routes)


@kernel
def depth(routes: Routes) -> float:
    """S9."""
    total = 0.0
    for route in range(_route_count(routes)):
        farthest = 0.0
        for node in _customers(routes, route):
            farthest = max(farthest, routes.reach[node])
        total += farthest
    return total / _route_count(routes)


@kernel
def size_deviation(routes: Routes) -> float:
    """S10."""
    total, mean = 0.0, _customer_count(routes) / _route_count(routes)
    for route in range(_route_count(routes)):
        excess = len(_customers(routes, route)) - mean
        total += excess * excess
    return math.sqrt(total / _route_count(routes))
