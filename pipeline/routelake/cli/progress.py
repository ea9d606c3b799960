"""The progress bar of one solve."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar() -> Iterator[Callable[[float, float | None], None] | None]:
    """Yield a callback for `Request.on_progress`, or None unless standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("", total=1)

    def show(share: float, cost: float | None) -> None:
        best = "no feasible solution yet" if cost is None else f"best cost {cost:.10g}"
        bar.update(task, completed=share, description=best)

    with bar:
        yield show
