"""The scheme of the X set (Uchoa et al. 2017) and of XML100 (Queiroga et al. 2022), at any size.

The four settings are the digits of an XML100 name, `XML100_ABCD_nn`.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from routelake.formats.limits import MOST_CUSTOMERS
from routelake.generate.randomness import stream
from routelake.problem.distances import Convention, Floats
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance

Integers = NDArray[np.int64]

DEPOTS = {1: "random", 2: "centre", 3: "corner"}
LAYOUTS = {1: "uniform", 2: "clustered", 3: "half each"}
DEMANDS = {
    1: "all one",
    2: "1 to 10",
    3: "5 to 10",
    4: "1 to 100",
    5: "50 to 100",
    6: "by quadrant",
    7: "many small, few large",
}
ROUTE_SIZES = {1: (3, 5), 2: (5, 8), 3: (8, 12), 4: (12, 16), 5: (16, 25), 6: (25, 50)}

_FAMILY = 2
_SIDE = 1000
_HALVING_DISTANCE = 40
_MOST_ON_PLAIN_GRID = 10_000
_DEMAND_RANGES = {1: (1, 1), 2: (1, 10), 3: (5, 10), 4: (1, 100), 5: (50, 100)}


def generate(
    customers: int,
    seed: int,
    index: int,
    *,
    depot: int | None = None,
    layout: int | None = None,
    demand: int | None = None,
    route_size: int | None = None,
) -> Instance:
    """Instance `index` of this size. A setting that is None is drawn.

    The settings are keys of `DEPOTS`, `LAYOUTS`, `DEMANDS` and `ROUTE_SIZES`. Above 10,000
    customers the grid and the clusters grow, so that the density stays the same.
    """
    if not 1 <= customers <= MOST_CUSTOMERS:
        raise InputError(f"customers must be from 1 to {MOST_CUSTOMERS:,}, not {customers}")
    draws = stream(_FAMILY, seed, index, customers)
    depot = _setting("depot", depot, len(DEPOTS), draws)
    layout = _setting("layout", layout, len(LAYOUTS), draws)
    demand = _setting("demand", demand, len(DEMANDS), draws)
    route_size = _setting("route_size", route_size, len(ROUTE_SIZES), draws)

    # The name's digits pick the stream, so one name always means one instance.
    random = stream(_FAMILY, seed, index, customers, depot, layout, demand, route_size)
    side = round(_SIDE * math.sqrt(max(1, customers / _MOST_ON_PLAIN_GRID)))
    positions = _positions(random, customers, side, depot, layout)
    mean_route_size = random.uniform(*ROUTE_SIZES[route_size])
    demands = _demands(random, demand, positions[1:] < side / 2, mean_route_size)
    if demand == 1:
        capacity = math.floor(mean_route_size)
    else:
        capacity = max(demands.max(), math.ceil(mean_route_size * demands.sum() / customers))
    return Instance(
        name=f"uchoa{customers}_{depot}{layout}{demand}{route_size}-s{seed}-{index}",
        demands=np.concatenate([[0.0], demands]),
        capacity=float(capacity),
        distances=Convention.ROUND,
        coordinates=positions.astype(float),
    )


def _setting(name: str, given: int | None, choices: int, draws: RandomState) -> int:
    drawn = draws.randint(1, choices + 1)
    if given is not None and given not in range(1, choices + 1):
        raise InputError(f"{name} must be from 1 to {choices}, not {given!r}")
    return drawn if given is None else given


def _positions(random: RandomState, customers: int, side: int, depot: int, layout: int) -> Integers:
    """Distinct grid points: the depot, the uniform customers, the seeds, then their clusters."""
    depots = {1: random.randint(0, side + 1, size=2), 2: (side // 2, side // 2), 3: (0, 0)}
    clustered = {1: 0, 2: customers, 3: customers - customers // 2}[layout]
    seed_count = min(random.randint(2, 7), clustered)

    def uniform(count: int) -> Integers:
        return random.randint(0, side + 1, size=(count, 2))

    placed = np.array([depots[depot]])
    placed = _fill(placed, 1 + customers - clustered + seed_count, uniform)
    if not clustered:
        return placed
    seeds, halving = placed[-seed_count:], _HALVING_DISTANCE * side / _SIDE
    strongest = _attraction(seeds, seeds, halving).max()

    def near_seeds(count: int) -> Integers:
        # Only about one candidate in ten is accepted.
        candidates = uniform(min(16 * count + 256, 2**20))
        chances = _attraction(candidates, seeds, halving) / strongest
        return candidates[random.random_sample(len(candidates)) < chances]

    return _fill(placed, 1 + customers, near_seeds)


def _fill(placed: Integers, total: int, draw: Callable[[int], Integers]) -> Integers:
    """Append drawn points, in order and skipping taken ones, until there are `total`."""
    while len(placed) < total:
        points = np.vstack([placed, draw(total - len(placed))])
        _, firsts = np.unique((points[:, 0] << 32) | points[:, 1], return_index=True)
        placed = points[np.sort(firsts)[:total]]
    return placed


def _attraction(points: Integers, seeds: Integers, halving: float) -> Floats:
    east, north = points.T.astype(float, order="C")
    total = np.zeros(len(points))
    for x, y in seeds:
        total += np.exp2(np.sqrt((east - x) ** 2 + (north - y) ** 2) / -halving)
    return total


def _demands(
    random: RandomState, kind: int, is_below_middle: NDArray[np.bool_], mean_route_size: float
) -> Integers:
    count = len(is_below_middle)

    def between(least: int, most: int) -> Integers:
        return random.randint(least, most + 1, size=count)

    if kind == 6:
        is_large = is_below_middle[:, 0] == is_below_middle[:, 1]
        return np.where(is_large, between(51, 100), between(1, 50))
    if kind == 7:
        is_large = random.permutation(count) < 1.5 * count / mean_route_size
        return np.where(is_large, between(50, 100), between(1, 10))
    return between(*_DEMAND_RANGES[kind])
