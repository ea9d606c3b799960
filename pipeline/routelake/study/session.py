"""Open a lake, lock it and plan a study: how both `routelake run` and Snakemake begin."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO

from routelake.lake.files import explaining_disk_faults
from routelake.lake.layout import Lake
from routelake.study.plan import Plan
from routelake.study.planner import make_plan
from routelake.study.reading import read_study

_CLUSTER_WIDTH = 4
"""Shards that a small study gets on a cluster. A large one gets its shards by their minutes."""


@contextmanager
def planned(
    study_file: Path,
    folder: str | PathLike[str],
    *,
    retry_failed: bool,
    cores: int | None,
    tell: Callable[[str], None],
) -> Iterator[tuple[Plan, IO[str]]]:
    """The plan and the open lock. `cores` is None when jobs go to a cluster."""
    file = read_study(study_file)
    with explaining_disk_faults(folder):
        lake = Lake.open_or_create(folder)
        with lake.locked(tell) as lock:
            width = cores or _CLUSTER_WIDTH
            plan = make_plan(file, lake, retry_failed=retry_failed, width=width, tell=tell)
            tell(outlook(plan))
            yield plan, lock


def outlook(plan: Plan) -> str:
    """How many runs and CPU-hours remain."""
    phases = plan.remaining.values()
    runs, guessed = sum(p.runs for p in phases), sum(p.guessed_runs for p in phases)
    hours = sum(phase.seconds for phase in phases) / 3600
    if not runs:
        return f"Study {plan.study.name}: 0 of {plan.run_count:,} runs remain, 0 CPU-hours."
    amount = f"{hours:,.0f}" if hours >= 100 else f"{max(hours, 0.001):.2g}"
    words = f"Study {plan.study.name}: {runs:,} of {plan.run_count:,} runs remain"
    guess = f" (a guess for {guessed:,} runs whose solver has not been timed)" if guessed else ""
    return f"{words}, about {amount} CPU-hours{guess}."
