"""Slow, obvious metrics, and random instances to compare the kernels on."""

import math
from itertools import combinations, pairwise
from statistics import fmean, pstdev

import numpy as np

from routelake.problem.distances import Convention
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution


def random_case(seed, customers, routes, side=1000, distances=Convention.ROUND):
    """A small `side` gives shared points and collinear edges."""
    random = np.random.RandomState(seed)
    coordinates = random.randint(0, side, (customers + 1, 2)).astype(float)
    demands = np.append(0.0, random.randint(1, 10, customers))
    cuts = np.sort(random.randint(0, customers + 1, routes - 1))
    solution = Solution.of(np.split(random.permutation(customers) + 1, cuts))
    return Instance("random", demands, 40, distances, coordinates), solution


def length(instance, a, b):
    return float(instance.lengths(a, b) + instance.lengths(b, a)) / 2


def solution_metrics(instance, solution):
    points = [complex(*xy) - complex(*instance.plane[0]) for xy in instance.plane]
    routes, count = solution.routes, instance.customer_count
    centres = [sum(points[i] for i in route) / (len(route) + 1) for route in routes]
    placed = list(zip(routes, centres, strict=True))
    offsets = [[_cross(g, points[i]) / abs(g) if g else 0 for i in route] for route, g in placed]
    edges = [[(points[a], points[b]) for a, b in pairwise([0, *route, 0])] for route in routes]
    crossings = sum(
        _crosses(*e, *f) for one, other in combinations(edges, 2) for e in one for f in other
    )
    return {
        "S1": crossings / count,
        "S2": fmean(max([0, *(length(instance, *e) for e in pairwise(r))]) for r in routes),
        "S3": fmean(length(instance, 0, end) for r in routes for end in (r[0], r[-1])),
        "S4": fmean([abs(g - h) for g, h in combinations(centres, 2)] or [0]),
        "S5": fmean(max(s) - min(s) for s in offsets),
        "S6": fmean(max(_angle(points[i], points[j]) for i in r for j in r) for r in routes),
        "S7": sum(abs(s) for route in offsets for s in route) / count,
        "S8": sum(_angle(g, points[i]) for route, g in placed for i in route) / count,
        "S9": fmean(max(length(instance, 0, i) for i in route) for route in routes),
        "S10": pstdev(map(len, routes)),
    }


def instance_features(instance):
    customers = range(1, instance.customer_count + 1)
    pairs = [length(instance, *pair) for pair in combinations(customers, 2)]
    reach = [length(instance, 0, i) for i in customers]
    routes = math.ceil(sum(instance.demands) / instance.capacity)
    points = [complex(*xy) - complex(*instance.plane[0]) for xy in instance.plane[1:]]
    ahead = sum(points) or 1
    angles = [math.copysign(_angle(ahead, p), _cross(ahead, p) or 1) for p in points if p]
    return {
        "I1": len(customers),
        "I2": routes,
        "I3": sum(instance.demands) / (routes * instance.capacity),
        "I4": fmean(pairs) if pairs else None,
        "I5": pstdev(pairs) if pairs else None,
        "I6": fmean(reach),
        "I7": pstdev(reach),
        "I8": pstdev(angles) if angles else None,
    }


def _cross(a, b):
    return a.real * b.imag - a.imag * b.real


def _angle(a, b):
    return math.atan2(abs(_cross(a, b)), a.real * b.real + a.imag * b.imag) if a and b else 0


def _crosses(a, b, c, d):
    return (
        _cross(b - a, c - a) * _cross(b - a, d - a) < 0
        and _cross(d - c, a - c) * _cross(d - c, b - c) < 0
    )
