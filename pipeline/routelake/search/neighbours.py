"""Each node's nearest customers, and a numbering that keeps near customers near in memory."""

import numpy as np
from numpy.typing import NDArray

from routelake.problem.distances import Convention, Floats
from routelake.problem.instance import Instance
from routelake.search.compiler import kernel

# Below this size, scanning all pairs takes less time than importing a k-d tree.
_LARGEST_SCAN = 1500
_ROWS_PER_BLOCK = 128
_CURVE_BITS = 16


def nearest_customers(instance: Instance, count: int) -> NDArray[np.int32]:
    """A row per node of its nearest customers, nearest first, without the node itself.

    Rows are cut to the n - 1 customers that there are. With an asymmetric matrix, nearness is the
    shorter of the two directions.
    """
    count = min(count, instance.customer_count - 1)
    if instance.matrix is None and instance.customer_count > _LARGEST_SCAN:
        return _nearest_by_tree(positions(instance), count)
    nodes = np.arange(instance.customer_count + 1)
    nearest = np.empty((len(nodes), count), np.int32)
    for first in range(0, len(nodes), _ROWS_PER_BLOCK):
        rows = nodes[first : first + _ROWS_PER_BLOCK, None]
        lengths = instance.lengths(rows, nodes)
        if not instance.is_symmetric:
            lengths = np.minimum(lengths, instance.lengths(nodes, rows))
        _keep_nearest(np.ascontiguousarray(lengths, dtype=np.float64), first, nearest)
    return nearest


def warm_up_neighbours(instance: Instance) -> None:
    """Import what `nearest_customers` will need for this instance."""
    if instance.customer_count > _LARGEST_SCAN:
        import scipy.spatial  # noqa: F401


def positions(instance: Instance) -> Floats:
    """Points in space whose straight distances rank pairs as the instance's convention does."""
    assert instance.coordinates is not None
    if instance.distances is not Convention.GREAT_CIRCLE:
        return np.column_stack([instance.coordinates, np.zeros(len(instance.coordinates))])
    longitude, latitude = np.radians(instance.coordinates).T
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def locality_order(instance: Instance) -> NDArray[np.intp]:
    """The nodes along a Hilbert curve, the depot first; in their own order without coordinates."""
    if instance.plane is None:
        return np.arange(instance.customer_count + 1)
    offsets = instance.plane[1:] - instance.plane[1:].min(axis=0)
    east, north = (offsets / (offsets.max() or 1) * (2**_CURVE_BITS - 1)).astype(np.int64).T
    along = np.zeros_like(east)
    for bit in reversed(range(_CURVE_BITS)):
        is_east, is_north = east >> bit & 1, north >> bit & 1
        along = along << 2 | (3 * is_east) ^ is_north
        mirror = -(is_east & ~is_north & 1)
        east, north = np.where(is_north, (east, north), (north ^ mirror, east ^ mirror))
    return np.concatenate([[0], np.argsort(along, kind="stable") + 1])


def _nearest_by_tree(points: Floats, count: int) -> NDArray[np.int32]:
    from scipy.spatial import KDTree

    # Too slight to reorder others, this lines up customers at one address by their numbers.
    points = points + np.arange(len(points))[:, None] * [0, 0, 1e-13 * np.ptp(points)]
    found = KDTree(points[1:]).query(points, count + 1)[1].astype(np.int32) + 1
    is_self = found == np.arange(len(points))[:, None]
    # The depot, and a customer among many at one place, does not find itself.
    is_self[~is_self.any(axis=1), -1] = True
    return found[~is_self].reshape(len(points), count)


@kernel
def _keep_nearest(lengths: Floats, first_node: int, nearest: NDArray[np.int32]) -> None:
    count = nearest.shape[1]
    for row in range(len(lengths) if count else 0):
        node, kept = first_node + row, 0
        # Ties go to the closest numbers, or all customers at one address would list the same few.
        for turn in range(2, 2 * lengths.shape[1]):
            customer = node + turn // 2 if turn % 2 else node - turn // 2
            if not 0 < customer < lengths.shape[1]:
                continue
            length = lengths[row, customer]
            if kept == count and length >= lengths[row, nearest[node, -1]]:
                continue
            kept = min(kept + 1, count)
            place = kept - 1
            while place > 0 and lengths[row, nearest[node, place - 1]] > length:
                nearest[node, place] = nearest[node, place - 1]
                place -= 1
            nearest[node, place] = customer
