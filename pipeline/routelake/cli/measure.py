"""`routelake measure`."""

from pathlib import Path
from typing import Annotated

import typer

from routelake.api.inputs import as_instance
from routelake.api.measure import measure
from routelake.cli import options
from routelake.cli.output import note, print_columns, print_json
from routelake.measure.registry import INSTANCE_FEATURES, SOLUTION_METRICS


def command(
    instance: options.InstanceFile,
    solution: Annotated[
        Path | None, typer.Argument(metavar="[SOLUTION]", help="A .sol or .tour file.")
    ] = None,
    distances: options.Distances = None,
    objective: options.Objective = None,
    capacity: options.Capacity = None,
    depot: options.Depot = None,
    matrix: options.Matrix = None,
    as_json: options.AsJson = False,
) -> None:
    """Compute the features of an instance or, given a solution, that solution's metrics."""
    problem = as_instance(
        instance,
        distances=distances,
        objective=objective,
        capacity=capacity,
        depot=depot,
        matrix=matrix,
    )
    values = measure(problem, solution)
    note(f"{problem.name}, with {problem.distances} distances")
    if as_json:
        print_json(values)
        return
    known = INSTANCE_FEATURES if solution is None else SOLUTION_METRICS
    print_columns(
        (name, "null" if value is None else f"{value:.6g}", known[name].meaning)
        for name, value in values.items()
    )
