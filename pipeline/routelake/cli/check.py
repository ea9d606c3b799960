"""`routelake check`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from routelake.api.check import check
from routelake.cli import options
from routelake.cli.output import cost_in_words, print_json, say


def command(
    instance: options.InstanceFile,
    solution: Annotated[Path, typer.Argument(metavar="SOLUTION", help="A .sol or .tour file.")],
    distances: options.Distances = None,
    objective: options.Objective = None,
    capacity: options.Capacity = None,
    depot: options.Depot = None,
    matrix: options.Matrix = None,
    as_json: options.AsJson = False,
) -> None:
    """Verify and recost a solution. Exits with 1 if it is infeasible or misstates its cost."""
    result = check(
        instance,
        solution,
        distances=distances,
        objective=objective,
        capacity=capacity,
        depot=depot,
        matrix=matrix,
    )
    if as_json:
        print_json(asdict(result))
    else:
        say("Feasible" if result.feasible else "Infeasible")
        for violation in result.violations:
            say(f"  {violation}")
        if result.cost is not None:
            say(f"Cost {cost_in_words(result.cost, result.distances, result.objective)}")
        if result.stated_cost_differs:
            say(f"The stated cost of {result.stated_cost:.15g} is not the cost of these routes")
    # Asking for another convention is asking for another cost.
    is_misstated = result.stated_cost_differs and distances is None and objective is None
    if is_misstated or not result.feasible:
        raise typer.Exit(1)
