"""A study's rows of `findings`, looked up by name, and how their numbers are written."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields

from duckdb import DuckDBPyConnection

_SIGNS = {"percent": "%", "share": "%", "seconds": "\N{NO-BREAK SPACE}s"}
_COUNTED = {"instances", "runs"}
_MOST_DECIMALS = 6


@dataclass(frozen=True)
class Finding:
    """A row of `findings`."""

    name: str
    subject: str
    value: float | None
    low: float | None = None
    high: float | None = None
    published: float | None = None
    experiment: str | None = None
    scope: str | None = None
    against: str | None = None
    count: int | None = None
    unit: str | None = None

    @property
    def figure(self) -> str:
        """The value as text, with its unit's sign."""
        return "undefined" if self.value is None else self.written(self.value)

    @property
    def interval(self) -> str:
        """The interval as text, which is empty if there is none."""
        if self.low is None or self.high is None:
            return ""
        return f"{self.written(self.low, '')} to {self.written(self.high)}"

    @property
    def with_interval(self) -> str:
        return f"{self.figure} (95% interval {self.interval})" if self.interval else self.figure

    def written(self, number: float, sign: str | None = None) -> str:
        """A number in this finding's unit, with decimals enough for two digits of the value."""
        unit = self.unit or ""
        sign = _SIGNS.get(unit, "") if sign is None else sign
        if unit in _COUNTED:
            return f"{number:,.0f}"
        if unit == "probability":
            return "< 0.001" if number < 0.001 else f"{number:.3f}"
        if unit == "share":
            return f"{100 * number:.1f}{sign}"
        leading_zeros = -math.floor(math.log10(abs(self.value))) if self.value else 0
        decimals = min(max(2, leading_zeros + 1), _MOST_DECIMALS)
        return f"{number:z,.{decimals}f}{sign}".replace("-", "\N{MINUS SIGN}")


class Findings:
    """Findings by name and subject."""

    def __init__(self, rows: Iterable[Finding]) -> None:
        self.rows = list(rows)
        self._index: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
        for row in self.rows:
            self._index[row.name, row.subject].append(row)

    @classmethod
    def load(cls, lake: DuckDBPyConnection, study: str) -> "Findings":
        columns = ", ".join(f'"{column.name}"' for column in fields(Finding))
        query = f"select {columns} from findings where study = ? order by all"
        return cls(Finding(*row) for row in lake.execute(query, [study]).fetchall())

    def of(self, experiment: str | None) -> "Findings":
        """Those of one experiment, or with None those that belong to none."""
        return Findings(row for row in self.rows if row.experiment == experiment)

    def named(self, name: str) -> list[Finding]:
        return [row for row in self.rows if row.name == name]

    def get(
        self, name: str, subject: str, against: str | None = None, scope: str = "all"
    ) -> Finding | None:
        for row in self._index.get((name, subject), []):
            if (row.scope or "all") == scope and against in (None, row.against):
                return row
        return None

    def total(self, name: str, subject: str, against: str | None = None, scope: str = "all") -> int:
        """A finding that counts something; 0 if there is none."""
        row = self.get(name, subject, against, scope)
        return int(row.value or 0) if row else 0

    def gap(self, label: str, scope: str = "all") -> Finding | None:
        """A solver's mean gap, over all instances of the scope or over those that it solved."""
        whole = self.get("mean_gap", label, scope=scope)
        return whole or self.get("mean_gap_where_solved", label, scope=scope)

    def ranking(self) -> list[str]:
        """An experiment's labels: those that solved the most first, and among them by mean gap."""

        def standing(label: str) -> tuple[int, float]:
            gap = self.gap(label)
            return (-(gap.count or 0), gap.value or 0) if gap else (0, 0)

        return sorted((row.subject for row in self.named("runs")), key=standing)

    def scopes(self) -> list[str]:
        """The parts of an experiment: sets, then thirds by size, then thirds by route length."""

        scopes = sorted(
            {row.scope or "" for row in self.named("share_at_reference")}, key=by_number
        )
        kinds = ("set:", "size:", "route length:")
        return [scope for kind in kinds for scope in scopes if scope.startswith(kind)]


def by_number(text: str) -> str:
    """A key that sorts "CMT2" before "CMT10"."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), text)


def counted(number: int | None, noun: str) -> str:
    """Such as "1 instance" or "1,200 instances"."""
    return f"{number or 0:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last
