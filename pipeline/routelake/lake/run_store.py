"""Attempts as rows of `runs`, appended in whole parts as a job goes."""

import hashlib
import json
import platform
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from routelake.lake.layout import Lake
from routelake.lake.parts import append_part
from routelake.lake.tables import STORED_RUNS
from routelake.solvers.attempt import Attempt, Status

SECONDS_BETWEEN_PARTS = 30.0
"""About the most finished work that a killed job loses."""

_MOST_HELD_ITEMS = 1_000_000


class RunWriter:
    """A context manager that stores rows now and then, and at its end however that comes.

    `confirm` is called with a solver's name before its rows are stored, and may raise instead.
    """

    def __init__(
        self, lake: Lake, prefix: str, confirm: Callable[[str], None] = lambda _: None
    ) -> None:
        self._lake, self._prefix, self._confirm = lake, prefix, confirm
        self._rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._held_items = 0
        self._written_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind in (SystemExit, KeyboardInterrupt):
            # The signal that ends this job may have reached its solver first, which is no crash.
            for rows in self._rows.values():
                rows[:] = [row for row in rows if row["status"] != Status.CRASHED]
        self._write()

    def add(self, wanted: dict[str, Any], attempt: Attempt, packages: tuple[str, ...] = ()) -> None:
        """`wanted` has the columns that are known beforehand, and overrides the others."""
        row = _outcome(wanted["instance_key"], attempt) | {"versions": _versions(packages)} | wanted
        self._rows[row["solver"]].append(row)
        self._held_items += 50 + 5 * len(attempt.trace) + sum(map(len, row["routes"] or ()))
        is_due = time.monotonic() - self._written_at > SECONDS_BETWEEN_PARTS
        if is_due or self._held_items > _MOST_HELD_ITEMS:
            self._write()

    def _write(self) -> None:
        while self._rows:
            solver, rows = self._rows.popitem()
            if rows:
                self._confirm(solver)
                folder = self._lake.partition("runs", solver)
                append_part(folder, pa.Table.from_pylist(rows, STORED_RUNS), self._prefix)
        self._held_items, self._written_at = 0, time.monotonic()


def _outcome(instance_key: str, attempt: Attempt) -> dict[str, Any]:
    row = {
        "status": str(attempt.status),
        "reason": attempt.reason,
        "cost": attempt.cost,
        "routes": None,
        "seconds": attempt.seconds,
        "cpu_seconds": attempt.cpu_seconds,
        "trace": [tuple(point) for point in attempt.trace],
        "finished_at": datetime.now(UTC),
        "cpu_model": _cpu_model(),
    }
    if (solution := attempt.solution) is None:
        return row
    digest = hashlib.sha256(instance_key.encode() + solution.walk().astype("<i4").tobytes())
    return row | {
        "routes": solution.routes,
        "route_count": len(solution.routes),
        "solution_key": digest.hexdigest()[:32],
    }


@cache
def _versions(packages: tuple[str, ...]) -> str:
    versions = {"python": platform.python_version()}
    for package in ("routelake", "numpy", *packages):
        with suppress(metadata.PackageNotFoundError):  # a peer that is absent declines its runs
            versions[package] = metadata.version(package)
    return json.dumps(versions, sort_keys=True)


@cache
def _cpu_model() -> str:
    with suppress(OSError), Path("/proc/cpuinfo").open() as lines:
        for line in lines:
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
