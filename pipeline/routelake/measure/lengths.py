"""Edge lengths that do not depend on the direction of travel."""

import numpy as np
from numpy.typing import ArrayLike

from routelake.problem.distances import Floats
from routelake.problem.instance import Instance
from routelake.search.compiler import kernel
from routelake.search.network import LARGEST_MATRIX, Network, encode, length

_ROWS_PER_BLOCK = 128


def undirected_lengths(instance: Instance, tails: ArrayLike, heads: ArrayLike) -> Floats:
    """The instance's own lengths, as the mean of both directions."""
    forward = instance.lengths(tails, heads)
    return forward if instance.matrix is None else (forward + instance.lengths(heads, tails)) / 2


def pair_sums(instance: Instance) -> tuple[float, float]:
    """The sum of the lengths between all pairs of customers, and that of their squares."""
    if instance.matrix is None and instance.customer_count > LARGEST_MATRIX:
        encoding = encode(instance, 1)
        total, squares = _pair_sums(encoding.network)
        return total / encoding.unit, squares / encoding.unit**2
    customers, total, squares = np.arange(1, len(instance.demands)), 0.0, 0.0
    for first in range(0, len(customers), _ROWS_PER_BLOCK):
        rows = customers[first : first + _ROWS_PER_BLOCK, None]
        lengths = np.triu(undirected_lengths(instance, rows, customers[first:]), 1)
        total, squares = total + lengths.sum(), squares + np.square(lengths).sum()
    return total, squares


@kernel
def _pair_sums(network: Network) -> tuple[float, float]:
    total = squares = 0.0
    for tail in range(1, network.customer_count + 1):
        for head in range(1, tail):
            between = float(length(network, tail, head))
            total, squares = total + between, squares + between * between
    return total, squares
