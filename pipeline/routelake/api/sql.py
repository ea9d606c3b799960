"""Query the lake."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from routelake.formats.text import PathLike
from routelake.lake.catalog import connect
from routelake.lake.layout import DEFAULT_LAKE, Lake
from routelake.lake.parts import require_sound
from routelake.problem.errors import InputError


def sql(query: str, *, lake: PathLike = DEFAULT_LAKE) -> pa.Table:
    """The result of a DuckDB query over the lake's views, also while a study runs.

    The Arrow table has `to_pylist` and `to_pandas`. A faulty query raises `InputError`.
    """
    with streamed(query, lake) as batches:
        return batches.read_all()


@contextmanager
def streamed(query: str, folder: PathLike) -> Iterator[pa.RecordBatchReader]:
    """The result a few rows at a time."""
    lake = Lake.open(folder)
    if not query.strip(" \t\n;"):
        raise InputError("the query is empty; try: show tables")
    try:
        with connect(lake) as database:
            database.execute("set autoinstall_known_extensions = false")
            rows = database.sql(query)  # None for a statement such as copy
            yield pa.table({}).to_reader() if rows is None else rows.to_arrow_reader(10_000)
    except BrokenPipeError:
        raise
    except (duckdb.Error, OSError) as error:  # Arrow passes a late error on as OSError
        require_sound(lake)
        raise InputError(str(error)) from None
