"""DuckDB over a lake: connections with every view, and the same views as `catalog.duckdb`."""

import contextlib
import tempfile
import uuid
from pathlib import Path
from typing import Any

import duckdb

from routelake.lake import views
from routelake.lake.files import atomic
from routelake.lake.layout import Lake
from routelake.lake.parts import MEASURED_KEYS
from routelake.lake.stage_tables import STAGE_TABLES
from routelake.lake.tables import SHARED_TABLES

TABLES = {table.name: table for table in (*SHARED_TABLES, *STAGE_TABLES)}

_JOB_MEMORY = "1GB"


def bare_connection(is_job: bool = True, file: str = ":memory:") -> duckdb.DuckDBPyConnection:
    """A database without views. A job's keeps to one thread, and spills what it cannot hold."""
    spill = Path(tempfile.gettempdir()) / f"routelake-{uuid.uuid4().hex}"
    limits: dict[str, Any] = {"threads": 1, "memory_limit": _JOB_MEMORY} if is_job else {}
    database = duckdb.connect(file, config={"temp_directory": str(spill), **limits})
    database.execute("set enable_progress_bar = false")
    return database


def connect(lake: Lake, is_job: bool = False) -> duckdb.DuckDBPyConnection:
    """The lake as it is now, from any folder and also while a study runs."""
    database = bare_connection(is_job)
    _create_views(database, lake, lake.root)
    return database


def build_catalog(lake: Lake) -> None:
    """Replace the catalog by renaming, so that whoever has it open is not in the way."""
    # The views' paths are relative, so that the lake can move, and DuckDB checks them here.
    with (
        atomic(lake.catalog) as draft,
        contextlib.chdir(lake.root),
        bare_connection(file=str(draft)) as database,
    ):
        database.begin()
        _create_views(database, lake, Path())
        database.commit()
        database.execute("checkpoint")


def stored_columns(database: duckdb.DuckDBPyConnection, root: Path, table: str) -> set[str]:
    return set(database.sql(f"select * from {views.stored(root, table)}").columns)


def _create_views(database: duckdb.DuckDBPyConnection, lake: Lake, root: Path) -> None:
    records = lake.records()
    queries = views.shared_views(root) | views.stage_views(root, records)
    meanings = {name: table.meanings() for name, table in TABLES.items()}
    for name, key in MEASURED_KEYS.items():
        # Where two studies give one name to different metrics, the later study's is shown.
        latest = {entry[0].lower(): entry for record in records for entry in record.measures[name]}
        present = stored_columns(database, root, name)
        columns: dict[str, str | None] = {}
        for metric, revision, meaning in latest.values():
            column = views.stored_column(metric, revision)
            columns[metric] = column if column in present else None
            meanings[name][metric] = meaning
        queries[name] = views.measure_view(root, TABLES[name], key, columns)

    statements = []
    for name, query in queries.items():
        statements.append(f"create view {name} as {query}")
        statements.append(f"comment on view {name} is {views.literal(TABLES[name].row)}")
        statements += (
            f"comment on column {name}.{views.quoted(column)} is {views.literal(meaning)}"
            for column, meaning in meanings[name].items()
        )
    database.execute(";\n".join(statements))
