"""Compiling a solver's kernels before its clock starts, by solving a tiny instance."""

from collections.abc import Callable
from functools import cache

import numpy as np

from routelake.problem.distances import Convention
from routelake.problem.instance import Instance
from routelake.search.neighbours import warm_up_neighbours


def warming(*rehearsals: Callable[[Instance], object]) -> Callable[[Instance], None]:
    """A `Solver.warm_up` that calls each rehearsal on a tiny instance, once per process."""

    @cache
    def rehearse() -> None:
        for rehearsal in rehearsals:
            rehearsal(_tiny_instance())

    def warm_up(instance: Instance) -> None:
        rehearse()
        warm_up_neighbours(instance)

    return warm_up


def _tiny_instance() -> Instance:
    # Savings needs three routes here, so that the way into the fleet is compiled too.
    return Instance(
        name="tiny",
        demands=np.array([0.0, 4, 4, 6, 6]),
        capacity=10,
        distances=Convention.ROUND,
        coordinates=np.array([[0.0, 0], [90, 0], [90, 10], [-20, 10], [-20, -10]]),
        fleet_limit=2,
    )
