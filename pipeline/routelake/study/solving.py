"""The job that makes a shard's runs."""

import json
import time
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from routelake.lake.instance_store import InstanceReader
from routelake.lake.parts import read_part
from routelake.lake.run_store import RunWriter
from routelake.problem.errors import InputError
from routelake.solvers.attempt import Status
from routelake.solvers.contract import Budget, Request, Solver
from routelake.solvers.registry import parse_parameters
from routelake.solvers.spec import SolverSpec
from routelake.solvers.supervisor import Deadlines, Supervisor
from routelake.study.plan import Plan

_SECONDS_BETWEEN_COUNTS = 1.0
_OWN_COLUMNS = ("run_key", "instance_key", "seed", "budget_seconds")


def solve(plan: Plan, phase: str, shard: str) -> None:
    """Make the runs of a manifest that an earlier try of this job has not stored."""
    instance_at = lru_cache(1)(InstanceReader(plan.lake).instance)
    prepared = cache(lambda number: _prepare(plan, number))
    jobs = plan.study.jobs
    deadlines = Deadlines(
        grace_seconds=jobs.grace_seconds, iteration_seconds=jobs.iteration_seconds
    )
    writer = RunWriter(plan.lake, shard, confirm=partial(_confirm_command, plan))
    with writer, Supervisor(deadlines) as supervisor:
        for run in _unfinished_runs(plan, phase, shard):
            variant = plan.variants[run["variant"]]
            budget = Budget(run["budget_seconds"], variant.budget.iterations)
            request = Request(budget, run["seed"] or 0, model=plan.model_of(variant))
            instance = instance_at(run["source"], run["position"])
            parameters, packages, known = prepared(run["variant"])
            attempt = supervisor.attempt(variant.spec, instance, request, parameters)
            if attempt.was_interrupted:  # it had less than its budget
                raise KeyboardInterrupt
            if attempt.status in (Status.CRASHED, Status.TIMED_OUT):
                prepared.cache_clear()  # the next child imports the solver's files anew
            writer.add(known | {name: run[name] for name in _OWN_COLUMNS}, attempt, packages)


def _prepare(plan: Plan, number: int) -> tuple[Any, tuple[str, ...], dict[str, Any]]:
    """A variant's parameters, its packages, and the columns that all its runs share."""
    variant = plan.variants[number]
    solver = _unchanged(variant.spec, variant.revision)
    known = {
        "solver": variant.spec.name,
        "revision": variant.revision,
        "parameters": variant.parameters,
        "budget_iterations": variant.budget.iterations,
        "model_key": plan.model_key_of(variant),
        "batch": variant.batch,
    }
    return parse_parameters(solver, json.loads(variant.settings)), solver.packages, known


def _confirm_command(plan: Plan, name: str) -> None:
    """A program is read anew for each run, so a rebuild must not pass for the planned revision."""
    for spec, revision in {(v.spec, v.revision) for v in plan.variants if v.spec.name == name}:
        if spec.command is not None:
            _unchanged(spec, revision)


def _unchanged(spec: SolverSpec, revision: str) -> Solver:
    if (solver := spec.load()).revision != revision:
        raise InputError(f"{spec.name} was changed while the study ran; run the study again")
    return solver


def _unfinished_runs(plan: Plan, phase: str, shard: str) -> Iterator[dict[str, Any]]:
    """The runs to make, with a count of the finished ones kept for the progress bar."""
    manifest, progress = (plan.shard_file(phase, shard, kind) for kind in ("manifest", "progress"))
    own_parts = plan.lake.root.glob(f"tables/runs/*/{shard}-*.parquet")
    stored = {key for part in own_parts for key in read_part(part, ["run_key"])[0].to_pylist()}
    _require_current(manifest)
    runs = read_part(manifest)
    rows = (row for batch in runs.to_batches(1000) for row in batch.to_pylist())
    counted_at = time.monotonic()
    for finished, run in enumerate(rows):
        _require_current(manifest)
        if time.monotonic() - counted_at > _SECONDS_BETWEEN_COUNTS:
            progress.write_text(str(finished))
            counted_at = time.monotonic()
        if run["run_key"] not in stored:
            yield run
    progress.write_text(str(len(runs)))


def _require_current(manifest: Path) -> None:
    if not manifest.exists():
        raise InputError("a newer run of the study has taken over this job's work")
