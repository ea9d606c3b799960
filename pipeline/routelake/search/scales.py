"""An instance's own scales of length, price and route size, so that no setting depends on units."""

from typing import NamedTuple

import numpy as np

from routelake.search.annealing import Burst, edge_lengths
from routelake.search.network import Network, Walk

MEAN_REMOVED = 9.0

_LONGEST_STRING = 10.0
_STRING_SHARE_OF_ROUTE = 0.7
_REVERSAL_TRIES = 2
_LOAD_PRICE_FLOOR = 1.8
_LENGTH_PRICE_FLOOR = 0.25
_ROUTES_IN_EXCESS = 1.0


class Scales(NamedTuple):
    """A typical edge between customers, the cost of delivering one unit of demand, and sizes."""

    edge: float
    unit_delivery: float
    route_size: float
    route_count: int
    mean_removed: float
    has_long_reversible_routes: bool

    @classmethod
    def of(cls, network: Network, walk: Walk, mean_removed: float = MEAN_REMOVED) -> "Scales":
        """Read them off any reasonable solution."""
        lengths = edge_lengths(network, walk).astype(np.float64)
        inner = lengths[(walk[:-1] > 0) & (walk[1:] > 0)]
        edge = float(inner.mean()) if inner.any() else max(float(lengths.mean()), 1.0)
        total_demand = max(float(network.demands.sum(dtype=np.float64)), 1.0)
        unit_delivery = max(float(lengths.sum()), 1.0) / total_demand
        routes = len(lengths) - network.customer_count
        size = network.customer_count / routes
        is_long = network.is_symmetric and size > _LONGEST_STRING * 1.5
        return cls(edge, unit_delivery, size, routes, mean_removed, is_long)

    @property
    def price_floors(self) -> tuple[float, float]:
        """The least prices of a unit of overload and of a unit of excess length."""
        return _LOAD_PRICE_FLOOR * self.unit_delivery, _LENGTH_PRICE_FLOOR

    def burst(self, iterations: int, heats: tuple[float, float], seed_count: int) -> Burst:
        """A burst over that many seeds that cools from one heat to another, in typical edges."""
        longest = min(_LONGEST_STRING, _STRING_SHARE_OF_ROUTE * self.route_size)
        return Burst(
            iterations,
            first_temperature=heats[0] * self.edge,
            last_temperature=heats[1] * self.edge,
            longest_string=longest,
            most_strings=max(2.0, 4 * self.mean_removed / (1 + longest) - 2),
            reversal_tries=_REVERSAL_TRIES if self.has_long_reversible_routes else 0,
            repricing_period=seed_count,
            excess_share=min(_ROUTES_IN_EXCESS / self.route_count, 0.2),
            load_price_floor=self.price_floors[0],
            length_price_floor=self.price_floors[1],
        )
