"""`routelake run`."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from routelake.cli import lake_options
from routelake.cli.output import complain, note, say
from routelake.lake.layout import DEFAULT_LAKE, shown_path
from routelake.study.locator import DEFAULT_STUDY

_SECONDS_BETWEEN_LINES = 30


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STUDY] [-- SNAKEMAKE ARGS]",
            help=f"A YAML file, or a built-in study. Default: {DEFAULT_STUDY}.",
            show_default=False,
        ),
    ] = None,
    lake: lake_options.LakeFolder = DEFAULT_LAKE,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="local, slurm, generic, or a folder.")
    ] = None,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Try again each run that has no solution.")
    ] = False,
) -> None:
    """Run what a study still lacks, and print where its report is."""
    from routelake.api.run import WorkflowError, run

    extra = list(words or [])
    study = extra.pop(0) if extra and not extra[0].startswith("-") else DEFAULT_STUDY
    if extra and not extra[0].startswith("-"):
        raise typer.BadParameter(f"give one study, not also {extra[0]}")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # ends the jobs too
    try:
        with _progress() as on_progress:
            result = run(
                study,
                lake=lake,
                profile=profile,
                retry_failed=retry_failed,
                snakemake_arguments=extra,
                tell=note,
                on_progress=on_progress,
            )
    except WorkflowError as error:
        complain(str(error))
        raise typer.Exit(1) from None
    if result.tally is not None and result.report is not None:
        note(result.tally.in_words())
        say(shown_path(result.report, Path.cwd()))


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    if not sys.stderr.isatty():
        yield _line_printer()
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = BarColumn(), MofNCompleteColumn(), "{task.description}", TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True, soft_wrap=True), transient=True) as bar:
        task = bar.add_task("", visible=False)

        def show(made: int, total: int) -> None:
            doing = "runs" if made < total else "runs; now measuring, learning and reporting"
            bar.update(task, completed=made, total=total, description=doing, visible=True)

        yield show


def _line_printer() -> Callable[[int, int], None]:
    printed, printed_at = 0, time.monotonic()

    def show(made: int, total: int) -> None:
        nonlocal printed, printed_at
        is_due = made == total or time.monotonic() - printed_at > _SECONDS_BETWEEN_LINES
        if made != printed and is_due:
            note(f"Made {made:,} of {total:,} runs.")
            printed, printed_at = made, time.monotonic()

    return show
