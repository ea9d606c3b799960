"""How a table describes itself: once, for the files, the catalog and the reference page."""

from dataclasses import dataclass

import pyarrow as pa

TEXT, INTEGER, REAL, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()


@dataclass(frozen=True)
class Table:
    """A name, what one row is, the columns that tell rows apart, and all columns.

    `more_columns` describes columns that depend on the study, such as one per metric.
    """

    name: str
    row: str
    key: tuple[str, ...]
    schema: pa.Schema
    more_columns: str | None = None

    def meanings(self) -> dict[str, str]:
        return {field.name: field.metadata[b"meaning"].decode() for field in self.schema}


def columns(**described: tuple[pa.DataType, str]) -> pa.Schema:
    """A schema from `name=(type, meaning with its unit)`."""
    return pa.schema(
        pa.field(name, kind, metadata={"meaning": meaning})
        for name, (kind, meaning) in described.items()
    )
