"""An instance's own scales of length and price, so that no setting depends on its units."""

from typing import NamedTuple

import numpy as np

from routelake.search.annealing import Burst, edge_lengths
from routelake.search.network import Network, Walk

_LOAD_PRICE_FLOOR = 3.0
_LENGTH_PRICE_FLOOR = 1.0


class Scales(NamedTuple):
    """A typical edge between customers, and the cost of delivering one unit of demand."""

    edge: float
    unit_delivery: float

    @classmethod
    def of(cls, network: Network, walk: Walk) -> "Scales":
        """Read them off any reasonable solution."""
        lengths = edge_lengths(network, walk)
        inner = lengths[(walk[:-1] > 0) & (walk[1:] > 0)]
        edge = float(inner.mean()) if inner.any() else max(float(lengths.mean()), 1.0)
        total_demand = max(float(network.demands.sum(dtype=np.float64)), 1.0)
        return cls(edge, max(float(lengths.sum()), 1.0) / total_demand)

    @property
    def price_floors(self) -> tuple[float, float]:
        return _LOAD_PRICE_FLOOR * self.unit_delivery, _LENGTH_PRICE_FLOOR

    def burst(
        self, iterations: int, heats: tuple[float, float], removed: float, excess_share: float
    ) -> Burst:
        """A burst that cools from one heat to another, both in typical edges."""
        first, last = (heat * self.edge for heat in heats)
        return Burst(iterations, first, last, float(removed), excess_share, *self.price_floors)
