"""The `routelake` command. Only the module of the command that is asked for is imported."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from routelake.cli.output import complain
from routelake.problem.errors import InputError

COMMANDS = {
    "run": "Run a study, and write its report.",
    "init": "Write a study for your own instances and solvers.",
    "merge": "Add another lake's runs to this one.",
    "sql": "Query the lake.",
    "prune": "List or delete what no study uses.",
    "solvers": "List the solvers and their parameters.",
    "solve": "Solve one instance.",
    "check": "Verify and recost a solution.",
    "measure": "Compute instance features or solution metrics.",
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with 0 when done, 1 when there is no feasible solution, and 2 on bad input."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Imports make many objects and little garbage, so collecting only delays the start and exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        chosen = next((word for word in arguments if not word.startswith("-")), None)
        _application(chosen)(arguments or ["--help"], prog_name="routelake")
    except InputError as error:
        complain(str(error))
        sys.exit(2)


def _application(chosen: str | None) -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    application.callback()(_root)
    for name, summary in COMMANDS.items():
        command = import_module(f"routelake.cli.{name}").command if name == chosen else lambda: None
        application.command(name, short_help=summary)(command)
    return application


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print("routelake", version("routelake"))
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A laboratory for vehicle-routing heuristics."""
