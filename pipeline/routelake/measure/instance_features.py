"""Features I1 to I8 of Arnold and Sörensen (2017, section 3.4)."""

import math
from functools import cached_property

import numpy as np

from routelake.measure.lengths import pair_sums, undirected_lengths
from routelake.problem.distances import Floats
from routelake.problem.instance import Instance
from routelake.problem.verifier import TOLERANCE


class Layout:
    """An instance, with what several features share worked out at most once."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.customers = np.arange(1, len(instance.demands))

    @cached_property
    def reach(self) -> Floats:
        return undirected_lengths(self.instance, 0, self.customers)

    @cached_property
    def pair_moments(self) -> tuple[float, float]:
        count = len(self.customers)
        if count < 2:
            return math.nan, math.nan
        total, squares = pair_sums(self.instance)
        pairs = count * (count - 1) / 2
        return total / pairs, math.sqrt(max(0.0, squares / pairs - (total / pairs) ** 2))


def customers(layout: Layout) -> float:
    """I1."""
    return len(layout.customers)


def fewest_routes(layout: Layout) -> float:
    """I2."""
    loads = math.ceil(_vehicle_loads(layout.instance) * (1 - TOLERANCE))
    return max(1, loads, layout.instance.fleet_minimum)


def utilisation(layout: Layout) -> float:
    """I3."""
    return _vehicle_loads(layout.instance) / fewest_routes(layout)


def pair_mean(layout: Layout) -> float:
    """I4."""
    return layout.pair_moments[0]


def pair_deviation(layout: Layout) -> float:
    """I5."""
    return layout.pair_moments[1]


def depot_mean(layout: Layout) -> float:
    """I6."""
    return layout.reach.mean()


def depot_deviation(layout: Layout) -> float:
    """I7."""
    return layout.reach.std()


def angle_deviation(layout: Layout) -> float:
    """I8. Angles count from the direction of the customers' centroid, so no cut splits them."""
    plane = layout.instance.plane
    assert plane is not None
    points = (plane[1:, 0] - plane[0, 0]) + 1j * (plane[1:, 1] - plane[0, 1])
    points = points[points != 0]
    if not len(points):
        return math.nan
    angles = np.angle(points * np.conj(points.sum() or 1))
    return np.where(angles == -math.pi, math.pi, angles).std()


def _vehicle_loads(instance: Instance) -> float:
    return math.fsum(instance.demands.tolist()) / instance.capacity
