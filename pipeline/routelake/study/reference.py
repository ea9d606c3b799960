"""Write the reference pages from the code: `python -m routelake.study.reference`."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args

import duckdb

from routelake.lake.catalog import TABLES
from routelake.study.locator import workflow_root
from routelake.study.model import Study
from routelake.study.section import Section

_NOTICE = "<!-- Written by `python -m routelake.study.reference`. -->"
_TYPE_WORDS = {"string": "text", "integer": "whole number", "boolean": "true or false"}


def pages() -> dict[str, str]:
    """Each page's text, by its path under `docs/`."""
    return {"reference/tables.md": _page(_tables()), "reference/study.md": _page(_study())}


def _page(blocks: Iterable[str]) -> str:
    return "\n\n".join([_NOTICE, *blocks]) + "\n"


def _tables() -> Iterator[str]:
    yield "# Tables\n\nThe views of [the lake](../lake.md)."
    for name, table in TABLES.items():
        yield f"## {name}\n\nOne row: {table.row} Key: {', '.join(f'`{k}`' for k in table.key)}."
        types = duckdb.connect().from_arrow(table.schema.empty_table()).types
        described = zip(table.meanings().items(), types, strict=True)
        rows = [(f"`{column}`", str(kind).lower(), text) for (column, text), kind in described]
        rows += [("...", "double", table.more_columns)] if table.more_columns else []
        yield _markdown_table(("Column", "Type", "Meaning"), rows)


def _study() -> Iterator[str]:
    yield "# Study keys\n\nEvery key of a [study file](../studies.md). Any other is refused."
    for section in dict.fromkeys(_sections_under(Study)):
        schema = section.model_json_schema()["properties"]
        rows = [
            (
                f"`{key}`",
                _type_of(schema[key], section),
                _default_of(field),
                field.description or "",
            )
            for key, field in section.model_fields.items()
        ]
        yield f"## {section.__name__}\n\n{' '.join((section.__doc__ or '').split())}"
        yield _markdown_table(("Key", "Value", "Default", "Meaning"), rows)


def _sections_under(kind: Any) -> Iterator[type[Section]]:
    inner = get_args(kind)
    if isinstance(kind, type) and issubclass(kind, Section):
        yield kind
        inner = tuple(field.annotation for field in kind.model_fields.values())
    for part in inner:
        yield from _sections_under(part)


def _type_of(schema: dict[str, Any], section: type[Section]) -> str:
    if name := schema.get("$ref", "").rpartition("/")[2]:
        target = section.model_json_schema()["$defs"][name]
        is_section = "properties" in target
        return f"[{name}](#{name.lower()})" if is_section else _type_of(target, section)
    if "enum" in schema:
        return " or ".join(f"`{value}`" for value in schema["enum"])
    if "anyOf" in schema:
        choices = (choice for choice in schema["anyOf"] if choice.get("type") != "null")
        return " or ".join(_type_of(choice, section) for choice in choices)
    match schema.get("type", ""):
        case "array":
            return f"list of {_type_of(schema.get('items') or schema['prefixItems'][0], section)}"
        case "object":
            return f"name: {_type_of(schema['additionalProperties'], section)}"
        case kind:
            return schema.get("format") or _TYPE_WORDS.get(kind, kind) or "any value"


def _default_of(field: Any) -> str:
    if field.is_required():
        return "needed"
    if field.default in (None, "", [], {}) or isinstance(field.default, Section):
        return ""
    is_sections = isinstance(field.default, dict)
    shown = {key: {} for key in field.default} if is_sections else field.default
    return f"`{json.dumps(shown)}`"


def _markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(re.sub(r"\s+", " ", c).replace("|", r"\|") for c in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


if __name__ == "__main__":
    for path, text in pages().items():
        (workflow_root() / "docs" / path).write_text(text, encoding="utf-8")
