"""`routelake prune`."""

from dataclasses import asdict
from typing import Annotated

import typer

from routelake.cli import lake_options, options
from routelake.cli.output import print_json, say
from routelake.lake.layout import DEFAULT_LAKE


def command(
    lake: lake_options.LakeFolder = DEFAULT_LAKE,
    forget: Annotated[
        list[str] | None, typer.Option(metavar="STUDY", help="Count this study as gone.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Delete what is listed.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """List what no study wanted when it last ran. Only --yes deletes it."""
    from routelake.api.prune import prune

    unused = prune(lake=lake, forget=forget or (), yes=yes)
    lines = [f"{r.runs:,} runs of {r.solver} ({r.cpu_hours:.2g} CPU-hours)" for r in unused.runs]
    lines += [f"{unused.measurements:,} rows of metrics"] if unused.measurements else []
    lines += unused.paths
    if as_json:
        print_json(asdict(unused) | {"deleted": yes})
    elif not lines:
        say("Nothing to prune.")
    else:
        say(
            "\n  ".join(["Deleted:" if yes else "No study uses these; --yes deletes them:", *lines])
        )
