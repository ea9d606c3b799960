"""Compiling a solver's kernels before its clock starts, by solving a tiny instance."""

from collections.abc import Callable
from functools import cache

import numpy as np

from routelake.problem.distances import Convention
from routelake.problem.instance import Instance
from routelake.search.neighbours import warm_up_neighbours


def warming(rehearsal: Callable[[Instance], object]) -> Callable[[Instance], None]:
    """A `Solver.warm_up` that calls the rehearsal on a tiny instance, once per process."""

    @cache
    def rehearse(may_need_repair: bool) -> None:
        rehearsal(_tiny_instance(may_need_repair))

    def warm_up(instance: Instance) -> None:
        rehearse(instance.fleet_limit is not None or instance.route_length_limit is not None)
        warm_up_neighbours(instance)

    return warm_up


def _tiny_instance(needs_repair: bool) -> Instance:
    # Savings makes three routes here, so a fleet of two compiles the repair of a start too.
    return Instance(
        name="tiny",
        demands=np.array([0.0, 4, 4, 6, 6]),
        capacity=10,
        distances=Convention.ROUND,
        coordinates=np.array([[0.0, 0], [90, 0], [90, 10], [-20, 10], [-20, -10]]),
        fleet_limit=2 if needs_repair else None,
    )
