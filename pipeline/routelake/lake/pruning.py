"""Find what no study uses, and delete it."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np

from routelake.lake import views
from routelake.lake.catalog import bare_connection, build_catalog
from routelake.lake.layout import Lake, StudyRecord
from routelake.lake.parts import (
    EMPTY,
    MEASURED_KEYS,
    append_part,
    merge_small_parts,
    read_part,
    require_sound,
)
from routelake.lake.rows import RowNumbers, numbered, rows_by_part
from routelake.problem.errors import InputError


@dataclass(frozen=True)
class UnusedRuns:
    solver: str
    runs: int
    cpu_hours: float


@dataclass(frozen=True)
class Unused:
    """Runs by solver, rows of measurements, and whole files or folders, relative to the lake."""

    runs: list[UnusedRuns]
    measurements: int
    paths: list[str]


def prune(lake: Lake, forgotten: Sequence[str], delete: bool) -> Unused:
    """List, and perhaps delete, what the studies but for `forgotten` do not use."""
    kept = _kept_studies(lake, forgotten)
    with bare_connection() as database:
        _create_used(database, lake, kept, lake.held_studies() - set(forgotten))
        rows = {"runs": _unused_runs(lake)}
        rows |= {table: _unused_measures(database, lake, table, kept) for table in MEASURED_KEYS}
        totals = database.sql(f"""
            select solver, count(*), coalesce(sum(cpu_seconds), 0) / 3600
            from ({rows["runs"]}) group by solver order by solver""").fetchall()
        doomed = {table: list(rows_by_part(database, query)) for table, query in rows.items()}
        sources = database.sql("select distinct source from members").fetchall()
    paths = sorted(_unused_paths(lake, kept, {source for (source,) in sources}))
    paths += (lake.held(study) for study in sorted(lake.held_studies().intersection(forgotten)))
    if delete:
        # Records go first: after a crash, no study is left that names what is gone.
        for path in sorted(paths, key=lambda path: path.parent.name != "studies"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for part, numbers in (pair for pairs in doomed.values() for pair in pairs):
            _drop_rows(part, numbers)
        merge_small_parts(lake)
        build_catalog(lake)
    return Unused(
        [UnusedRuns(*row) for row in totals],
        sum(len(numbers) for table in MEASURED_KEYS for _, numbers in doomed[table]),
        [str(path.relative_to(lake.root)) for path in paths],
    )


def _kept_studies(lake: Lake, forgotten: Sequence[str]) -> list[StudyRecord]:
    """Refuses if it cannot be told for sure what a study uses."""
    require_sound(lake)
    records = lake.records()
    names = lake.held_studies() | {record.name for record in records}
    if unknown := set(forgotten) - names:
        cause = f"has no study {min(unknown)!r}; it has {', '.join(sorted(names)) or 'none'}"
        raise InputError(cause, lake.root)
    kept = [record for record in records if record.name not in forgotten]
    for record in kept:
        lists = [lake.study_runs_file(record.name, phase) for phase in record.phases]
        if not all(path.exists() for path in [*lists, lake.study_instances_file(record.name)]):
            cause = f"does not know all that the study {record.name} uses; run it to its end first"
            raise InputError(cause, lake.root)
    return kept


def _create_used(
    database: duckdb.DuckDBPyConnection, lake: Lake, kept: list[StudyRecord], held: set[str]
) -> None:
    names = ", ".join(map(views.literal, [EMPTY, *(record.name for record in kept)]))

    def listed(table: str, columns: str) -> str:
        rows = f"select {columns} from {views.stored(lake.root, table)} where study in ({names})"
        files = (file for study in held for file in lake.held_lists(study, table))
        merged = (f"select {columns} from {views.scan(file.parent, file.name)}" for file in files)
        return " union all ".join([rows, *merged])

    counted = views.attempts(lake.root, "run_key, finished_at, solution_key", "wanted")
    database.execute(f"""
        create view members as {listed("study_instances", "instance_key, source")};
        create view wanted as {listed("study_runs", "run_key")};
        create table counted as {counted}""")


def _unused_runs(lake: Lake) -> str:
    """Runs that nobody wants, and attempts that another with the same key has replaced."""
    return f"""
        select solver, cpu_seconds, filename, file_row_number
        from {numbered(lake, "runs")} as stored left join counted using (run_key, finished_at)
        qualify counted.run_key is null or row_number() over (
            partition by stored.run_key, stored.finished_at order by filename, file_row_number
        ) > 1"""


def _unused_measures(
    database: duckdb.DuckDBPyConnection, lake: Lake, table: str, kept: list[StudyRecord]
) -> str:
    key = MEASURED_KEYS[table]
    used = {views.stored_column(*entry[:2]) for record in kept for entry in record.measures[table]}
    present = sorted(used & set(database.sql(f"from {numbered(lake, table)}").columns))
    has_use = " or ".join([*(f"{views.quoted(column)} is not null" for column in present), "false"])
    subjects = {"solution_key": "counted", "instance_key": "members"}[key]
    return f"""
        select filename, file_row_number from {numbered(lake, table)}
        where not ({has_use})
            or {key} not in (select {key} from {subjects} where {key} is not null)"""


def _unused_paths(lake: Lake, kept: list[StudyRecord], sources: set[str]) -> Iterator[Path]:
    used = {lake.partition("instances", source) for source in (EMPTY, *sources)}
    used |= {lake.stages(r.name) / stage for r in kept for stage in r.stages}
    used |= {path for name in (EMPTY, *(r.name for r in kept)) for path in lake.own_paths(name)}
    of_any_study = (path.relative_to(lake.root) for path in lake.own_paths("*"))
    patterns = [*map(str, of_any_study), "tables/instances/*", lake.damaged.name]
    present = [path for pattern in patterns for path in lake.root.glob(pattern)]
    present += (stage for record in kept for stage in lake.stages(record.name).glob("*"))
    return (path for path in present if path not in used)


def _drop_rows(part: Path, numbers: RowNumbers) -> None:
    rows = read_part(part)
    if len(numbers) < len(rows):
        append_part(part.parent, rows.take(np.setdiff1d(np.arange(len(rows)), numbers)))
    part.unlink()
