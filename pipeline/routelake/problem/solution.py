"""A set of routes, with no claim about its cost or feasibility."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Solution:
    """Routes of customer numbers, from 1, with the depot left out."""

    routes: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, routes: Iterable[Iterable[int]]) -> "Solution":
        """Build from any nested sequence, dropping empty routes."""
        return cls(tuple(filter(None, (tuple(map(int, route)) for route in routes))))

    @classmethod
    def from_walk(cls, walk: NDArray[np.integer]) -> "Solution":
        """The inverse of `walk`."""
        return cls.of(piece[1:].tolist() for piece in np.split(walk, np.flatnonzero(walk == 0)))

    def walk(self) -> NDArray[np.int32]:
        """All routes as one sequence that starts at the depot and returns there after each."""
        stops = chain([0], *((*route, 0) for route in self.routes))
        return np.fromiter(stops, dtype=np.int32)
