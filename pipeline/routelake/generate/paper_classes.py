"""The eight instance classes of Arnold and Sörensen, "What makes a solution good?", Table 1."""

from typing import NamedTuple

import numpy as np

from routelake.generate.randomness import stream
from routelake.problem.distances import Convention
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance

_FAMILY = 1
_SIDE = 1000
_CENTRE, _EDGE = (500, 500), (0, 500)


class InstanceClass(NamedTuple):
    """A row of the table. Ranges include both ends."""

    customers: tuple[int, int]
    depot: tuple[int, int]
    largest_demand: int
    routes: tuple[int, int]


CLASSES = {
    1: InstanceClass((20, 50), _CENTRE, 1, (3, 6)),
    2: InstanceClass((20, 50), _CENTRE, 10, (3, 6)),
    3: InstanceClass((20, 50), _EDGE, 1, (3, 6)),
    4: InstanceClass((20, 50), _EDGE, 10, (3, 6)),
    5: InstanceClass((70, 100), _CENTRE, 1, (6, 10)),
    6: InstanceClass((70, 100), _CENTRE, 10, (6, 10)),
    7: InstanceClass((70, 100), _EDGE, 1, (6, 10)),
    8: InstanceClass((70, 100), _EDGE, 10, (6, 10)),
}


def generate(instance_class: int, seed: int, index: int) -> Instance:
    """Instance `index` of a class: uniform customers on a grid of 1000 by 1000."""
    if instance_class not in CLASSES:
        raise InputError(f"the instance class must be from 1 to 8, not {instance_class}")
    kind = CLASSES[instance_class]
    random = stream(_FAMILY, seed, index, instance_class)
    count = random.randint(kind.customers[0], kind.customers[1] + 1)
    positions = random.randint(0, _SIDE + 1, size=(count, 2))
    demands = random.randint(1, kind.largest_demand + 1, size=count)
    return Instance(
        name=f"class{instance_class}-s{seed}-{index}",
        demands=np.concatenate([[0.0], demands]),
        capacity=float(_draw_capacity(random, demands.tolist(), *kind.routes)),
        distances=Convention.ROUND,
        coordinates=np.vstack([kind.depot, positions]).astype(float),
    )


def _draw_capacity(
    random: np.random.RandomState, demands: list[int], fewest: int, most: int
) -> int:
    """Draw a number of routes, then a capacity at which exactly that many are needed."""
    total = sum(demands)
    while True:
        routes = random.randint(fewest, most + 1)
        smallest = max(-(-total // routes), *demands)
        largest = (total - 1) // (routes - 1)
        if smallest <= largest:
            capacity = random.randint(smallest, largest + 1)
            if _packs_into(routes, capacity, demands):
                return capacity


def _packs_into(routes: int, capacity: int, demands: list[int]) -> bool:
    """First-fit decreasing. Total demand over capacity is only a lower bound on the routes."""
    room = [capacity] * routes
    for demand in sorted(demands, reverse=True):
        route = next((route for route in range(routes) if room[route] >= demand), None)
        if route is None:
            return False
        room[route] -= demand
    return True
