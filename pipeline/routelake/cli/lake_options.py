"""The option of the commands that work on a lake."""

from typing import Annotated

from typer import Option

LakeFolder = Annotated[str, Option(metavar="DIR", help="The lake's folder.")]
