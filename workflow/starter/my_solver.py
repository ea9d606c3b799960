"""An example solver: nearest neighbour with noise. Edit it, and only its runs are repeated."""

import numpy as np


def solve(instance, seed, noise=0.0):
    """Return routes of customer numbers from 1. Add `seconds` to be told the budget."""
    random, routes = np.random.default_rng(seed), []
    waiting = list(range(1, instance.customer_count + 1))
    while waiting:
        route, room = [0], instance.capacity
        while fits := [stop for stop in waiting if instance.demands[stop] <= room]:
            lengths = instance.lengths(route[-1], fits) * random.uniform(1, 1 + noise, len(fits))
            route.append(waiting.pop(waiting.index(fits[lengths.argmin()])))
            room -= instance.demands[route[-1]]
        routes.append(route[1:])
    return routes
