"""Verify and recost a solution."""

from dataclasses import dataclass
from typing import Unpack

from routelake.api.inputs import ReadOptions, as_instance, as_stated
from routelake.formats.text import PathLike
from routelake.problem.distances import Convention
from routelake.problem.instance import Instance, Objective
from routelake.problem.solution import Solution
from routelake.problem.verifier import verify


@dataclass(frozen=True)
class CheckResult:
    """The verifier's verdict. `cost` is None only if a route names an unknown customer.

    `stated_cost_differs` says that the file claims a cost that its routes do not have.
    """

    feasible: bool
    cost: float | None
    violations: tuple[str, ...]
    route_count: int
    distances: Convention
    objective: Objective
    stated_cost: float | None
    stated_cost_differs: bool


def check(
    instance: Instance | PathLike, solution: Solution | PathLike, **options: Unpack[ReadOptions]
) -> CheckResult:
    """Recost a solution from the instance alone, and list each rule that it breaks.

    `options` are those of `read_instance`. A file that cannot be read raises `InputError`.
    """
    problem = as_instance(instance, **options)
    stated = as_stated(solution, problem)
    verdict = verify(problem, stated.solution)
    return CheckResult(
        feasible=verdict.feasible,
        cost=verdict.cost,
        violations=verdict.violations,
        route_count=len(stated.solution.routes),
        distances=problem.distances,
        objective=problem.objective,
        stated_cost=stated.cost,
        stated_cost_differs=verdict.cost is not None and not stated.agrees_with(verdict.cost),
    )
