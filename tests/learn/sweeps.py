"""Solutions with a plain pattern to learn, made without a solver."""

import numpy as np

from routelake.generate.paper_classes import generate
from routelake.problem.solution import Solution


def swept(index):
    """An instance, with routes of eight that follow the customers' angles round the depot."""
    instance = generate(1, 0, index)
    east, north = (instance.coordinates[1:] - instance.coordinates[0]).T
    order = np.argsort(np.arctan2(north, east), kind="stable") + 1
    return instance, Solution.of(np.split(order, range(8, len(order), 8)))
