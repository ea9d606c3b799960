"""A user's Python function as a solver."""

import copy
import inspect
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution
from routelake.solvers.contract import Answer, Request, Solver
from routelake.solvers.identity import files_matching, revision_of
from routelake.solvers.offers import OFFERED, offered_values, traits_for
from routelake.solvers.user_code import import_target

ENTRY_POINT_GROUP = "routelake.solvers"


def entry_point_target(name: str) -> str:
    """The `module:name` that an installed package offers under an entry point."""
    offered = entry_points(group=ENTRY_POINT_GROUP)
    if name not in offered.names:
        names = ", ".join(sorted(offered.names)) or "none"
        raise InputError(f"no entry point {name!r} in {ENTRY_POINT_GROUP}; installed: {names}")
    return f"{offered[name].module}:{offered[name].attr}"


def function_solver(name: str, target: str, folder: Path, files: Sequence[str]) -> Solver:
    """Make a solver of `module:name`, which is a function or a whole `Solver`."""
    found, sources = import_target(target, folder)
    revision = revision_of([target.partition(":")[2]], [*sources, *files_matching(files, folder)])
    solver = found if isinstance(found, Solver) else _describe(found, target)

    def solve(instance: Instance, request: Request, parameters: Any) -> Answer:
        # The verifier must judge by the true instance, whatever the function does to its arrays.
        started = time.perf_counter()
        own_copy = copy.deepcopy(instance)
        copying = time.perf_counter() - started
        answer = solver.solve(own_copy, request, parameters)
        return replace(answer, startup_seconds=answer.startup_seconds + copying)

    return replace(solver, name=name, revision=revision, solve=solve)


def check_parameters(target: str, folder: Path, parameters: Collection[str]) -> None:
    """Refuse a parameter that a function lacks, and an argument that nothing gives a value."""
    found, _ = import_target(target, folder)
    if isinstance(found, Solver):
        return
    if taken := [name for name in OFFERED if name in parameters]:
        raise InputError(f"{taken[0]} is set by the experiment, and cannot be a parameter")
    signature = inspect.signature(found)
    offered = [name for name in OFFERED if name in list(signature.parameters)[1:]]
    try:
        signature.bind(None, **dict.fromkeys([*offered, *parameters]))
    except TypeError as error:
        raise InputError(f"{target}{signature}: {error}") from None


def _describe(function: Callable[..., Any], target: str) -> Solver:
    if not callable(function):
        raise InputError(f"{target} is not a function")
    arguments = list(inspect.signature(function).parameters)
    if not arguments:
        raise InputError(f"{target} must take the instance as its first argument")
    wanted = [name for name in OFFERED if name in arguments[1:]]

    def solve(instance: Instance, request: Request, parameters: dict[str, Any]) -> Answer:
        values = offered_values(request, wanted)
        return _as_answer(function(instance, **{key: values[key] for key in wanted}, **parameters))

    return Solver(
        name=target,
        summary=f"The function {target}",
        revision="",
        solve=solve,
        supports=traits_for(wanted),
        parameters=dict,
        is_seeded="seed" in wanted,
    )


def _as_answer(result: Any) -> Answer:
    if isinstance(result, Answer):
        return result
    if result is None or isinstance(result, Solution):
        return Answer(result)
    try:
        return Answer(Solution.of(result))
    except (TypeError, ValueError):
        expected = "a list of routes, each a list of customer numbers"
        raise TypeError(f"expected {expected}, but got {result!r:.100}") from None
