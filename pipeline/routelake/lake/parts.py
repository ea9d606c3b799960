"""Parquet parts: written whole, never changed, checked for damage, and merged when small."""

import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from routelake.lake.files import atomic
from routelake.lake.layout import PARTITION_KEYS, Lake
from routelake.lake.stage_tables import STAGE_TABLES
from routelake.lake.tables import (
    STORED_INSTANCES,
    STORED_RUNS,
    STUDY_INSTANCES,
    STUDY_RUNS,
)
from routelake.problem.errors import InputError

MEASURED_KEYS = {"solution_metrics": "solution_key", "instance_features": "instance_key"}
"""What each table of measurements is stored by. A metric is a pure function of that."""

APPENDED_TABLES = ("runs", *MEASURED_KEYS)
EMPTY = "_"
"""The partition of each table's empty part. No name of a user's begins this way."""

_MERGED_BYTES = 24_000_000
_MOST_SMALL_PARTS = 16


def write_part(path: Path, rows: pa.Table) -> None:
    with atomic(path) as draft:
        pq.write_table(rows, draft, compression="zstd", row_group_size=50_000)


def append_part(folder: Path, rows: pa.Table, prefix: str = "part") -> None:
    write_part(folder / f"{prefix}-{uuid.uuid4().hex[:16]}.parquet", rows)


def read_part(path: Path, columns: list[str] | None = None) -> pa.Table:
    """One file's own columns, with none guessed from the names of its folders."""
    with pq.ParquetFile(path) as part:
        return part.read(columns, use_threads=False)


def conformed(
    rows: Iterable[Mapping[str, Any]] | pa.Table, schema: pa.Schema, **constants: Any
) -> pa.Table:
    """Rows in a schema's columns and types. A column that it lacks is an error, not dropped."""
    if isinstance(rows, pa.Table):
        given = set(rows.column_names)
    else:
        listed = list(rows)
        given, rows = set().union(*listed), pa.Table.from_pylist(listed, schema)
    if strays := given - set(schema.names):
        raise ValueError(f"the table has no column {min(strays)}")
    arrays = [
        rows[field.name]
        if field.name in given
        else pa.repeat(pa.scalar(constants.get(field.name), field.type), len(rows))
        for field in schema
    ]
    return pa.table(arrays, names=schema.names).cast(schema)


def add_empty_parts(lake: Lake) -> None:
    """Give each table a part without rows, since DuckDB makes no view over no files."""
    schemas = {
        "instances": STORED_INSTANCES,
        "runs": STORED_RUNS,
        "study_instances": STUDY_INSTANCES.schema,
        "study_runs": STUDY_RUNS.schema,
    } | {table: pa.schema({key: pa.string()}) for table, key in MEASURED_KEYS.items()}
    empty = {
        lake.partition(name, EMPTY) / "empty.parquet": schemas[name] for name in PARTITION_KEYS
    }
    empty |= {lake.stages(EMPTY) / EMPTY / f"{t.name}.parquet": t.schema for t in STAGE_TABLES}
    for path, schema in empty.items():
        if not path.exists() or pq.read_schema(path).names != schema.names:
            write_part(path, schema.empty_table())


def damaged_parts(lake: Lake) -> list[Path]:
    """The files whose footer cannot be read, as when a copy was cut short."""
    kept = ("tables", "stages", "work")
    paths = (path for folder in kept for path in lake.root.glob(f"{folder}/*/*/*.parquet"))
    return [path for path in sorted(paths) if not _has_footer(path)]


def require_sound(lake: Lake) -> None:
    if damaged := damaged_parts(lake):
        cause = "this file is damaged; run the study again, which sets it aside and rebuilds it"
        raise InputError(cause, damaged[0])


def _has_footer(path: Path) -> bool:
    try:
        pq.read_metadata(path)
    except pa.ArrowInvalid:
        return False
    except OSError as error:
        if error.errno:  # the system's fault, such as a missing permission, and not the file's
            raise
        return False
    return True


def merge_small_parts(lake: Lake) -> None:
    """Keep queries quick. A crash midway leaves rows twice, which the views show once."""
    for folder in {path.parent for table in APPENDED_TABLES for path in lake.parts(table)}:
        small = [path for path in folder.glob("*.parquet") if _size(path) < _MERGED_BYTES / 4]
        if len(small) > _MOST_SMALL_PARTS:
            for batch in _batches(sorted(small)):
                append_part(folder, pa.concat_tables(map(read_part, batch)))
                for path in batch:
                    path.unlink()


def _batches(paths: Iterable[Path]) -> list[list[Path]]:
    batches: list[list[Path]] = [[]]
    filled = 0
    for path in paths:
        if filled > _MERGED_BYTES:
            batches.append([])
            filled = 0
        batches[-1].append(path)
        filled += _size(path)
    return batches


def _size(path: Path) -> int:
    return path.stat().st_size
