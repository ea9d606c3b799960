"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

InstanceFile = Annotated[
    Path, Argument(metavar="INSTANCE", help="A VRPLIB, Solomon or CSV file.", show_default=False)
]
Distances = Annotated[
    str | None,
    Option(
        metavar="round|exact|trunc1",
        help="How coordinates give lengths. Default: a public instance's own; round if all "
        "coordinates are whole; else exact.",
    ),
]
Objective = Annotated[
    str | None,
    Option(metavar="distance|vehicles-first", help="vehicles-first adds 1000 for each route."),
]
Capacity = Annotated[float | None, Option(metavar="Q", help="For CSV: the vehicle capacity.")]
Depot = Annotated[str | None, Option(metavar="ID", help="For CSV: the depot's id.")]
Matrix = Annotated[Path | None, Option(metavar="FILE", help="For CSV: a table of distances.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
