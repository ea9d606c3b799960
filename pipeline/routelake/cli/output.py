"""Results go to standard output and all else to standard error, always as plain text."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that a terminal does not obey them."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def say(text: str) -> None:
    """Print a line of the result."""
    print(printable(text))


def note(text: str) -> None:
    """Print a line that is not part of the result."""
    print(printable(text), file=sys.stderr)


def complain(text: str) -> None:
    note(f"Error: {text}")


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def print_columns(rows: Iterable[Sequence[str]], indent: str = "") -> None:
    """Print rows with their cells lined up."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(indent + "  ".join(map(str.ljust, row, widths)).rstrip())


def cost_in_words(cost: float, distances: str, objective: str) -> str:
    """A cost with the convention that gives it meaning."""
    unit = " km" if distances == "great-circle" else ""
    ranking = ", vehicles first" if objective == "vehicles-first" else ""
    digits = f"{cost:.0f}" if cost.is_integer() else f"{cost:.10g}"
    return f"{digits}{unit} ({distances} distances{ranking})"
