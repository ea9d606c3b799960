"""A node-routing instance. The depot is node 0 and the customers are nodes 1 to n."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from routelake.problem.distances import Convention, Floats, lengths_between, project


class Objective(StrEnum):
    """What a solution's cost counts."""

    DISTANCE = "distance"
    VEHICLES_FIRST = "vehicles-first"


VEHICLE_COST = 1000.0
"""What each route adds to the cost under `Objective.VEHICLES_FIRST`."""


@dataclass(frozen=True, eq=False)
class Instance:
    """A capacitated routing problem with one depot and identical vehicles.

    Attributes
    ----------
    demands
        One per node, 0 at the depot. A customer without demand is still visited.
    distances
        The convention. `matrix` is present exactly when it is `EXPLICIT`.
    coordinates
        (x, y) per node, or (longitude, latitude) in degrees when `is_geographic`.
    matrix
        `matrix[i, j]` is the length from i to j, perhaps asymmetric.
    fleet_limit, fleet_minimum
        The most and the fewest routes. Sets that fix the fleet set both.
    route_length_limit
        The most that a route's travel and service times may add up to.
    time_windows
        (earliest, latest) start of service per node. Travel time equals length.
    ids
        The user's own name for each node, where the file has them.
    """

    name: str
    demands: Floats
    capacity: float
    distances: Convention
    coordinates: Floats | None = None
    is_geographic: bool = False
    matrix: Floats | None = None
    fleet_limit: int | None = None
    fleet_minimum: int = 0
    route_length_limit: float | None = None
    service_times: Floats | None = None
    time_windows: Floats | None = None
    objective: Objective = Objective.DISTANCE
    ids: tuple[str, ...] | None = None

    @property
    def customer_count(self) -> int:
        return len(self.demands) - 1

    @cached_property
    def is_symmetric(self) -> bool:
        return self.matrix is None or bool(np.array_equal(self.matrix, self.matrix.T))

    @cached_property
    def plane(self) -> Floats | None:
        """Flat positions for shapes and maps, or None without coordinates."""
        if self.coordinates is None or not self.is_geographic:
            return self.coordinates
        return project(self.coordinates)

    @cached_property
    def key(self) -> str:
        """A hash of all that defines the problem. Its name and ids play no part."""
        limits = [self.fleet_limit, self.fleet_minimum, self.route_length_limit]
        numbers = [self.demands, self.capacity, self.coordinates, self.is_geographic, self.matrix]
        digest = hashlib.sha256(f"{self.distances} {self.objective}".encode())
        for part in [*numbers, *limits, self.service_times, self.time_windows]:
            values = np.asarray([] if part is None else part, dtype="<f8")
            digest.update(f"|{values.size}|".encode() + values.tobytes())
        return digest.hexdigest()[:32]

    @cached_property
    def layout_key(self) -> str:
        """A hash of the nodes' places in any order, or without coordinates of the matrix."""
        points = self.coordinates
        places = self.matrix if points is None else points[np.lexsort(points.T)]
        values = np.asarray(places, dtype="<f8") + 0.0  # which turns -0.0 into 0.0
        return hashlib.sha256(values.tobytes()).hexdigest()[:32]

    def lengths(self, tails: ArrayLike, heads: ArrayLike) -> Floats:
        """Edge lengths between node numbers, which broadcast against each other."""
        tails, heads = np.asarray(tails, dtype=np.intp), np.asarray(heads, dtype=np.intp)
        if self.matrix is not None:
            return self.matrix[tails, heads]
        assert self.coordinates is not None
        ends = self.coordinates.take(tails, axis=0), self.coordinates.take(heads, axis=0)
        return lengths_between(*ends, self.distances)

    def full_matrix(self) -> Floats:
        """All edge lengths. This takes memory in the square of the size."""
        nodes = np.arange(len(self.demands))
        return self.lengths(nodes[:, None], nodes[None, :])

    def label(self, node: int) -> int | str:
        """What users call a node: their own id, or else its number in a CVRPLIB solution."""
        return int(node) if self.ids is None else self.ids[node]
