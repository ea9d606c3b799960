"""`routelake init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from routelake.api.init import STUDY_FILE, init
from routelake.cli.output import note, say


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or an existing folder.")],
) -> None:
    """Write a commented study, sample instances, an example solver and profiles to edit.

    Nothing is ever overwritten.
    """
    written = init(folder)
    for path in written:
        say(str(path))
    note(f"Next: cd {shlex.quote(str(written[0].parent))} && routelake run {STUDY_FILE}")
