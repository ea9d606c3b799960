"""How the lake holds up: a study of up to a million runs, and the cost of orchestration.

    python benchmarks/lake_scale.py [--runs 100000 1000000] [--study-seconds 240]

For each size, a real study is planned and its shards' rows are made up in place of solving: 100
customers each, with routes that all differ. `routelake run` then measures, compares and reports
for real. A million runs take several minutes and about 1 GB of disk.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import yaml

import routelake
from routelake.lake.parts import append_part, conformed, read_part
from routelake.lake.tables import STORED_RUNS
from routelake.study.launch import usable_cores
from routelake.study.session import planned

COMMAND = [sys.executable, "-c", "from routelake.cli.main import main; main()"]
CUSTOMERS, ROUTES, SOLVERS, SEEDS, TRACE_POINTS = 100, 10, 10, 10, 10
GROUP_BY = "select solver, parameters, count(*), avg(cost), max(seconds) from runs group by all"
SOLVER = """
import time

def solve(instance, seed, seconds, setting):
    time.sleep(seconds)
    return [[customer] for customer in range(1, instance.customer_count + 1)]
"""


def write_study(folder: Path, runs: int, seconds: float) -> Path:
    (folder / "idle.py").write_text(SOLVER)
    count = max(1, runs // (SOLVERS * SEEDS))
    solver = {"name": "idle", "function": "idle:solve", "grid": {"setting": [*range(SOLVERS)]}}
    experiment = {"instances": "all", "solvers": [solver], "seeds": SEEDS}
    study = {
        "instances": {"all": {"generate": "uchoa", "customers": CUSTOMERS, "count": count}},
        "experiments": {"grid": experiment | {"budget": {"seconds": seconds}}},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder / "study.yaml"


def make_up_runs(study: Path) -> None:
    """Store a part for each shard of the study's real plan."""
    chance = np.random.default_rng(0)
    lake = study.parent / "lake"
    with planned(study, lake, retry_failed=False, cores=None, tell=lambda _: None) as (plan, _):
        settings = pa.array([variant.parameters for variant in plan.variants])
        for shard in plan.shards("plain"):
            wanted = read_part(plan.shard_file("plain", shard, "manifest"))
            rows = wanted.select(["run_key", "instance_key", "seed", "budget_seconds"])
            made_up = made_up_columns(len(rows), chance) | {
                "solution_key": pc.utf8_reverse(wanted["run_key"]),
                "parameters": settings.take(wanted["variant"]),
            }
            for name, column in made_up.items():
                rows = rows.append_column(name, column)
            same = {"solver": "idle", "status": "solved", "route_count": ROUTES}
            rows = conformed(rows, STORED_RUNS, finished_at=datetime.now(UTC), **same)
            append_part(plan.lake.partition("runs", "idle"), rows)


def made_up_columns(count: int, chance: np.random.Generator) -> dict[str, pa.Array]:
    def lists(items: pa.Array, length: int) -> pa.Array:
        return pa.ListArray.from_arrays(np.arange(0, len(items) + 1, length), items)

    # Random routes cross far more than a solver's, so measuring them is the slow case.
    stops = chance.permuted(np.tile(np.arange(1, CUSTOMERS + 1), (count, 1)), axis=1)
    costs = chance.integers(20_000, 21_000, count).astype(float)
    steps = np.tile(np.arange(TRACE_POINTS), count)
    trace = [steps / TRACE_POINTS, steps, costs.repeat(TRACE_POINTS) + TRACE_POINTS - 1 - steps]
    points = pa.StructArray.from_arrays(trace, ["seconds", "iteration", "cost"])
    return {
        "routes": lists(lists(pa.array(stops.ravel()), CUSTOMERS // ROUTES), ROUTES),
        "cost": pa.array(costs),
        "seconds": pa.array(chance.uniform(0.99, 1.01, count)),
        "cpu_seconds": pa.array(chance.uniform(0.99, 1.01, count)),
        "trace": lists(points, TRACE_POINTS),
    }


def watch(folder: Path, *words: str) -> tuple[float, dict[str, float]]:
    """A command's wall seconds, and the peak megabytes of each of its jobs."""
    peaks: dict[str, float] = {}
    started = time.perf_counter()
    process = psutil.Popen([*words], cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            for member in [process, *process.children(recursive=True)]:
                jobs = [word for word in member.cmdline()[4:5] if ":" in word]
                name = jobs[0] if jobs else "planner and Snakemake"
                peaks[name] = max(peaks.get(name, 0), member.memory_info().rss / 1e6)
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{words[-2:]} failed")
    return time.perf_counter() - started, peaks


def measure_scale(folder: Path, runs: int) -> None:
    study = write_study(folder, runs, seconds=1)
    planning, peaks = watch(folder, *COMMAND, "run", "study.yaml", "--", "--dry-run")
    make_up_runs(study)
    finishing, more_peaks = watch(folder, *COMMAND, "run", "study.yaml")
    idle, _ = watch(folder, *COMMAND, "run", "study.yaml")
    query, _ = watch(folder, *COMMAND, "sql", GROUP_BY)
    [counted] = routelake.sql("select count(*) as n from runs", lake=folder / "lake").to_pylist()
    print(f"{counted['n']:,} runs")
    print(f"  generate and plan them all   {planning:7.1f} s")
    print(f"  measure, compare and report  {finishing:7.1f} s")
    print(f"  run with nothing to do       {idle:7.1f} s")
    print(f"  group by, with `sql`'s start {query:7.1f} s")
    for name, megabytes in more_peaks.items():
        print(f"  peak of {name:<24} {max(megabytes, peaks.get(name, 0)):5.0f} MB", flush=True)


def measure_orchestration(folder: Path, study_seconds: float) -> None:
    """The share of the cores' time in which no solver runs, the report included."""
    cores, seconds = usable_cores(), 0.1
    write_study(folder, int(study_seconds * cores / seconds), seconds)
    wall, _ = watch(folder, *COMMAND, "run", "study.yaml")
    totals = "select count(*) as runs, sum(seconds) as seconds from runs"
    [solved] = routelake.sql(totals, lake=folder / "lake").to_pylist()
    share = 1 - solved["seconds"] / (wall * cores)
    print(f"{solved['runs']:,} runs of {seconds} s on {cores} cores took {wall:.1f} s")
    print(f"  outside the solver: {share:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument("--study-seconds", type=float, default=240, help="0 leaves it out")
    options = parser.parse_args()
    for size in options.runs:
        with tempfile.TemporaryDirectory() as scratch:
            measure_scale(Path(scratch), size)
    if options.study_seconds:
        with tempfile.TemporaryDirectory() as scratch:
            measure_orchestration(Path(scratch), options.study_seconds)
