"""`routelake solvers`."""

from dataclasses import asdict

from routelake.api.solvers import solvers
from routelake.cli import options
from routelake.cli.output import print_columns, print_json, say
from routelake.solvers.contract import Trait


def command(as_json: options.AsJson = False) -> None:
    """List the solvers, their parameters, and what each supports."""
    if as_json:
        print_json([asdict(solver) for solver in solvers()])
        return
    for solver in solvers():
        say(f"{solver.name}{' (default)' * solver.is_default}: {solver.summary}")
        say(f"  Supports: {', '.join(solver.supports) or 'plain instances only'}")
        if declined := [trait for trait in Trait if trait not in solver.supports]:
            say(f"  Declines: {', '.join(declined)}")
        if not solver.is_seeded:
            say("  The seed changes nothing.")
        print_columns(((f"{p.name}={p.default}", p.meaning) for p in solver.parameters), "  ")
        say("")
