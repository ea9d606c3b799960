"""`routelake sql`."""

import csv
import json
import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Annotated, Any

import typer

from routelake.cli import lake_options, options
from routelake.cli.output import note, print_columns
from routelake.lake.layout import DEFAULT_LAKE

_SHOWN_ROWS = 1000
_SHOWN_LETTERS = 80
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def command(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="DuckDB SQL; try 'show tables'.")],
    lake: lake_options.LakeFolder = DEFAULT_LAKE,
    as_json: options.AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Query the lake's views."""
    from routelake.api.sql import streamed

    if as_json and as_csv:
        raise typer.BadParameter("give --json or --csv, not both")
    with streamed(query, lake) as batches:
        columns = ([column.to_pylist() for column in batch.columns] for batch in batches)
        rows = (list(map(_plain, row)) for batch in columns for row in zip(*batch, strict=True))
        printer = _print_json if as_json else _print_csv if as_csv else _print_table
        printer(batches.schema.names, rows)


def _plain(value: Any) -> Any:
    """A value as JSON can hold it."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case list() | tuple():
            return list(map(_plain, value))
        case dict():
            return {key: _plain(item) for key, item in value.items()}
    return str(value)


def _print_json(names: Sequence[str], rows: Iterable[list[Any]]) -> None:
    keys = list(_distinct(names))
    separator = "["
    for row in rows:
        print(separator + json.dumps(dict(zip(keys, row, strict=True))), end="")
        separator = ",\n "
    print("[]" if separator == "[" else "]")


def _distinct(names: Sequence[str]) -> Iterator[str]:
    """A join may give two columns one name, and an object would keep only the second."""
    seen: Counter[str] = Counter()
    for name in names:
        yield f"{name}:{seen[name]}" if seen[name] else name
        seen[name] += 1


def _print_csv(names: Sequence[str], rows: Iterable[list[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_cell, names))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{value}"
    return json.dumps(value) if isinstance(value, list | dict | bool) else value


def _print_table(names: Sequence[str], rows: Iterator[list[Any]]) -> None:
    print_columns([names, *(list(map(_shown, row)) for row in islice(rows, _SHOWN_ROWS))])
    if next(rows, None) is not None:
        note(f"These are the first {_SHOWN_ROWS:,} rows; --csv and --json print all.")


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    text = "" if value is None else " ".join(str(value).split())
    is_cut = isinstance(value, list | dict) and len(text) > _SHOWN_LETTERS
    return f"{text[: _SHOWN_LETTERS - 3]}..." if is_cut else text
