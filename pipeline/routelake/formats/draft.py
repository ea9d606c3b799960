"""An instance as its file states it, before conventions and the rules of public sets apply."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from routelake.problem.distances import Floats
from routelake.problem.instance import Instance

Column = Literal["demands", "coordinates", "service_times", "time_windows"]


@dataclass(frozen=True)
class Draft:
    """What a reader returns. The instance is still in the file's order of nodes.

    Attributes
    ----------
    depot
        The depot's position in that order.
    states_distances
        False where the file leaves the convention open, as `EUC_2D` does.
    title
        The name written inside the file.
    describe, line_of
        What the file calls the node at a position, and the line of one of its values.
    """

    instance: Instance
    depot: int
    states_distances: bool
    title: str
    describe: Callable[[int], str]
    line_of: Callable[[Column, int], int | None]

    def file_position(self, node: int) -> int:
        """Where the file has the node that is `node` once the depot comes first."""
        return self.depot if node == 0 else node - (node <= self.depot)

    def depot_first(self) -> Instance:
        """The instance with its depot as node 0, and the customers in the file's order."""
        instance = self.instance
        if self.depot == 0:
            return instance
        order = np.concatenate([[self.depot], np.delete(range(len(instance.demands)), self.depot)])

        def reordered(values: Floats | None) -> Floats | None:
            return None if values is None else values[order]

        return replace(
            instance,
            demands=instance.demands[order],
            coordinates=reordered(instance.coordinates),
            service_times=reordered(instance.service_times),
            time_windows=reordered(instance.time_windows),
            matrix=None if instance.matrix is None else instance.matrix[np.ix_(order, order)],
            ids=None if instance.ids is None else tuple(instance.ids[node] for node in order),
        )
