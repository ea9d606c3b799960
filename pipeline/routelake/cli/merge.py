"""`routelake merge`."""

from dataclasses import asdict
from typing import Annotated

import typer

from routelake.cli import lake_options, options
from routelake.cli.output import print_json, say
from routelake.lake.layout import DEFAULT_LAKE


def command(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="The other lake's folder.")],
    lake: lake_options.LakeFolder = DEFAULT_LAKE,
    as_json: options.AsJson = False,
) -> None:
    """Add another lake's runs to this one, and the studies that only it has."""
    from routelake.api.merge import merge

    merged = merge(source, lake=lake)
    if as_json:
        print_json(asdict(merged))
        return
    studies = f", and the studies {', '.join(merged.studies)}" if merged.studies else ""
    say(f"Added {merged.runs:,} runs{studies}.")
    if merged.unwanted_runs:
        say(
            f"{merged.unwanted_runs:,} of them will show once a study that wants them has run here."
        )
