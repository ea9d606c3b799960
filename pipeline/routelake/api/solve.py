"""Solve one instance with a built-in solver."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

from routelake.api.inputs import ReadOptions, as_instance, as_stated, file_of
from routelake.formats.sol import write_sol
from routelake.formats.text import PathLike, blaming, check_writable
from routelake.problem.distances import Convention
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution
from routelake.problem.verifier import verify
from routelake.solvers.attempt import Attempt, attempt
from routelake.solvers.contract import Budget, Request, Solver
from routelake.solvers.registry import DEFAULT_SOLVER, find_solver, parse_parameters


@dataclass(frozen=True, kw_only=True)
class SolveResult(Attempt):
    """A verified attempt. Unless `status` is solved, `cost` is None and `reason` says why."""

    instance: Instance = field(repr=False)
    solver: str

    @property
    def distances(self) -> Convention:
        return self.instance.distances

    @property
    def routes(self) -> list[list[int | str]] | None:
        """The routes in the user's ids, or else with customers numbered from 1."""
        if self.solution is None:
            return None
        return [list(map(self.instance.label, route)) for route in self.solution.routes]

    def save(self, out: PathLike | None = None, plot: PathLike | None = None) -> None:
        """Write the solution file and the map. Without a solution, nothing is written."""
        if self.solution is None or self.cost is None:
            return
        if out is not None:
            write_sol(self.instance, self.solution, self.cost, out)
        if plot is not None:
            from routelake.report.route_map import save_route_map

            with blaming(plot):
                save_route_map(self.instance, self.solution, Path(plot))


def solve(
    instance: Instance | PathLike,
    *,
    solver: str = DEFAULT_SOLVER,
    seconds: float | None = None,
    iterations: int | None = None,
    seed: int = 0,
    threads: int = 1,
    start: Solution | PathLike | None = None,
    parameters: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    plot: PathLike | None = None,
    lake: PathLike | None = None,
    on_progress: Callable[[float, float | None], None] | None = None,
    **options: Unpack[ReadOptions],
) -> SolveResult:
    """Solve an instance, and have the verifier judge the routes.

    Parameters
    ----------
    seconds, iterations
        The budget. With neither, it is `default_seconds`.
    start
        A feasible solution to improve.
    parameters
        The solver's own settings, as `routelake.solvers()` lists them.
    out, plot
        Files for the solution and for its map. Both are checked before solving.
    lake
        The lake whose model guides a learned solver.
    on_progress
        Called now and then with the share of the budget spent and the best cost so far.
    options
        Those of `read_instance`.
    """
    problem = as_instance(instance, **options)
    check_outputs(problem, [file_of(instance), options.get("matrix")], out, plot)
    if seconds is None and iterations is None:
        seconds = default_seconds(problem)
    budget = Budget(seconds, iterations)
    first = None if start is None else _feasible_start(start, problem)
    chosen = find_solver(solver)
    settings = parse_parameters(chosen, parameters or {})
    request = Request(budget, seed, threads, first, _model(chosen, lake), on_progress)
    outcome = attempt(chosen, problem, request, settings)
    result = SolveResult(**vars(outcome), instance=problem, solver=chosen.name)
    result.save(out, plot)
    return result


def default_seconds(instance: Instance) -> float:
    """A second for every 50 customers, but at least 1 and at most 120."""
    return min(max(1.0, instance.customer_count / 50), 120.0)


def check_outputs(
    instance: Instance, inputs: list[PathLike | None], out: PathLike | None, plot: PathLike | None
) -> None:
    """Refuse files that could not be written, or that would replace an input or each other."""
    taken = {Path(path).resolve() for path in inputs if path is not None}
    for path in filter(None, (out, plot)):
        check_writable(path)
        if Path(path).resolve() in taken:
            raise InputError("writing here would replace another of this command's files", path)
        taken.add(Path(path).resolve())
    if plot is not None:
        from routelake.report.route_map import check_route_map

        check_route_map(instance, Path(plot))


def _feasible_start(start: Solution | PathLike, instance: Instance) -> Solution:
    solution = as_stated(start, instance).solution
    if violations := verify(instance, solution).violations:
        raise InputError(f"the start is infeasible: {'; '.join(violations[:3])}", file_of(start))
    return solution


def _model(solver: Solver, lake: PathLike | None) -> Path | None:
    if not solver.needs_model:
        if lake is not None:
            raise InputError(f"{solver.name} uses no model, so --lake would have no effect")
        return None
    from routelake.study.stored_models import edge_model_path

    return edge_model_path(Path("lake" if lake is None else lake))
