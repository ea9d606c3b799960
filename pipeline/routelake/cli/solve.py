"""`routelake solve`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from routelake.api.inputs import as_instance
from routelake.api.solve import SolveResult, check_outputs, solve
from routelake.cli import options
from routelake.cli.output import complain, cost_in_words, note, print_json, say
from routelake.cli.progress import progress_bar
from routelake.formats.sol import route_lines
from routelake.problem.errors import InputError
from routelake.solvers.registry import DEFAULT_SOLVER


def command(
    instance: options.InstanceFile,
    solver: Annotated[
        str, Option(metavar="NAME", help="See `routelake solvers`.")
    ] = DEFAULT_SOLVER,
    seconds: Annotated[
        float | None,
        Option(metavar="S", help="The time budget. Default: 1 per 50 customers, from 1 to 120."),
    ] = None,
    iterations: Annotated[
        int | None, Option(metavar="N", help="A budget that gives the same routes every time.")
    ] = None,
    seed: Annotated[int, Option(metavar="K", help="The random seed.")] = 0,
    threads: Annotated[int, Option(metavar="N", help="Threads for this one solve.")] = 1,
    start: Annotated[Path | None, Option(metavar="F.sol", help="A solution to improve.")] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Set a solver parameter. May be repeated."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="F.sol", help="Write the solution.")] = None,
    plot: Annotated[Path | None, Option(metavar="F.png", help="Draw the routes.")] = None,
    lake: Annotated[
        Path | None, Option(metavar="DIR", help="The lake with the model for gls-learned.")
    ] = None,
    distances: options.Distances = None,
    objective: options.Objective = None,
    capacity: options.Capacity = None,
    depot: options.Depot = None,
    matrix: options.Matrix = None,
    as_json: options.AsJson = False,
) -> None:
    """Solve one instance. Ctrl-C gives the best routes so far. Exits with 1 if there are none."""
    problem = as_instance(
        instance,
        distances=distances,
        objective=objective,
        capacity=capacity,
        depot=depot,
        matrix=matrix,
    )
    check_outputs(problem, [instance, matrix], out, plot)
    with progress_bar() as on_progress:
        result = solve(
            problem,
            solver=solver,
            seconds=seconds,
            iterations=iterations,
            seed=seed,
            threads=threads,
            start=start,
            parameters=dict(map(_key_and_value, settings or [])),
            lake=lake,
            on_progress=on_progress,
        )
    try:
        result.save(out, plot)
    finally:
        # The routes are printed even if the disk filled up meanwhile.
        _print_json(result) if as_json else _print_routes(result)
    if result.was_interrupted:
        note("Interrupted before the budget was spent")
    if result.solution is None:
        complain(str(result.reason))
        raise typer.Exit(1)


def _key_and_value(setting: str) -> tuple[str, str]:
    key, sign, value = setting.partition("=")
    if not sign:
        raise InputError(f"--set takes KEY=VALUE, not {setting!r}")
    return key.strip(), value.strip()


def _print_json(result: SolveResult) -> None:
    names = ["cost", "routes", "seconds", "distances", "solver", "status", "reason"]
    fields = {name: getattr(result, name) for name in [*names, "cpu_seconds", "was_interrupted"]}
    print_json(fields | {"objective": result.instance.objective})


def _print_routes(result: SolveResult) -> None:
    if result.solution is None or result.cost is None:
        return
    for line in route_lines(result.instance, result.solution):
        say(line)
    say(f"Cost {cost_in_words(result.cost, result.distances, result.instance.objective)}")
    count = len(result.solution.routes)
    note(f"{count} route{'s' * (count > 1)}, by {result.solver} in {result.seconds:.2f} s")
