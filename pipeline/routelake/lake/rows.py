"""Pick rows out of stored parts, one file at a time, for pruning and merging."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
from numpy.typing import NDArray

from routelake.lake import views
from routelake.lake.layout import Lake

RowNumbers = NDArray[np.int64]


def numbered(lake: Lake, table: str) -> str:
    """All stored rows of a table, with the columns `filename` and `file_row_number`."""
    return views.stored(lake.root, table, ", filename = true, file_row_number = true")


def rows_by_part(
    database: duckdb.DuckDBPyConnection, rows: str
) -> Iterator[tuple[Path, RowNumbers]]:
    """Each file that a query of `numbered` rows touches, with the rows' numbers in it."""
    grouped = database.sql(f"""
        select filename, list(file_row_number order by file_row_number) as numbers
        from ({rows}) group by filename order by filename""").to_arrow_table()
    for file, numbers in zip(grouped["filename"], grouped["numbers"], strict=True):
        yield Path(file.as_py()), numbers.values.to_numpy()
