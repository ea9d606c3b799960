"""An experiment's findings as tables of text, for the page and for Markdown."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from routelake.report.findings import Finding, Findings, by_number, counted
from routelake.report.verdicts import judge

MOST_ROWS = 200
MOST_COLUMNS = 6

_NONE = "\N{EN DASH}"


class Cell(NamedTuple):
    """A figure or a name, and small print such as an interval."""

    text: str
    detail: str = ""


@dataclass(frozen=True)
class TextTable:
    """The first `names` columns are words and the rest numbers."""

    title: str
    note: str
    header: list[str]
    rows: list[list[Cell]]
    names: int = 1


def cell(finding: Finding | None) -> Cell:
    """A finding with its interval."""
    if finding is None or finding.value is None:
        return Cell(_NONE)
    if finding.name == "mean_gap_where_solved":
        return Cell(f"({finding.figure})", f"only {finding.count:,} solved")
    return Cell(finding.figure, finding.interval)


def experiment_tables(findings: Findings, budgets: dict[str, str]) -> list[TextTable]:
    """Those of the tables that have rows. `budgets` may give each label's budget in words."""
    ranking = findings.ranking()
    labels = ranking[:MOST_ROWS]
    places = {label: place for place, label in enumerate(labels)}
    pairs = [
        (row.subject, row.against or "") for row in findings.named("wins") if row.scope == "all"
    ]
    pairs = sorted((pair for pair in pairs if pair[0] in places), key=lambda pair: places[pair[0]])
    shortened = (
        f" The first {MOST_ROWS} of {len(ranking):,} are shown." if ranking != labels else ""
    )
    tables = [
        _standings(findings, labels, budgets, shortened),
        _comparisons(findings, pairs),
        *_breakdowns(findings, labels[:MOST_COLUMNS], pairs[:MOST_COLUMNS]),
        _accounts(findings, labels),
        _by_instance(findings, labels[:MOST_COLUMNS]),
    ]
    return [table for table in tables if table.rows]


def _standings(
    findings: Findings, labels: list[str], budgets: dict[str, str], shortened: str
) -> TextTable:
    times = ["mean_budget_seconds", "mean_seconds", "mean_cpu_seconds"]
    rows = [
        [
            Cell(label, budgets.get(label, "")),
            cell(findings.gap(label)),
            cell(findings.get("share_at_reference", label)),
            *(Cell(cell(findings.get(name, label)).text) for name in times),
            cell(findings.get("overruns", label)),
        ]
        for label in labels
    ]
    note = "No instance has a gap."
    if labels and (share := findings.get("share_at_reference", labels[0])):
        note = f"Gaps to the {share.against} on {counted(share.count, 'instance')}."
    if findings.named("mean_gap_where_solved"):
        note += " A gap in brackets leaves out unsolved instances: do not compare it with others."
    header = ["Solver", "Mean gap", "At reference", "Budget", "Wall time", "CPU time", "Overruns"]
    return TextTable("Results", f"{note} Times are means per run.{shortened}", header, rows)


def _comparisons(findings: Findings, pairs: list[tuple[str, str]]) -> TextTable:
    rows = []
    for label, other in pairs:
        found = partial(findings.get, subject=label, against=other)
        total = partial(findings.total, subject=label, against=other)
        unpaired = {kind: total(f"{kind}s") for kind in ("walkover", "forfeit")}
        rows.append(
            [
                Cell(label, f"against {other}"),
                Cell(judge(findings, label, other)),
                cell(found("gap_difference")),
                cell(found("gap_ratio")),
                Cell(
                    " / ".join(f"{total(name):,}" for name in ("wins", "ties", "losses")),
                    ", ".join(counted(number, kind) for kind, number in unpaired.items() if number),
                ),
                cell(found("p_value_holm")),
                Cell(cell(found("cpu_seconds_ratio")).text),
                cell(found("time_to_target_ratio")),
            ]
        )
    header = ["Solver", "Verdict", "Gap difference", "Gap ratio", "Won / tied / lost", "p"]
    header += ["CPU time ratio", "Time-to-target ratio"]
    note = (
        "On the instances that both solved. Differences are in percentage points; a difference "
        "below 0 or a ratio below 1 favours the solver. p is from Wilcoxon's signed-rank test, "
        "with Holm's correction."
    )
    if any(row.value for row in findings.named("walkovers") + findings.named("forfeits")):
        note += " A walkover is an instance that only the solver solved, a forfeit the reverse."
    return TextTable("Paired comparisons", note, header, rows, names=2)


def _breakdowns(
    findings: Findings, labels: list[str], pairs: list[tuple[str, str]]
) -> list[TextTable]:
    def by_scope(cells: Callable[[str], list[Cell]]) -> list[list[Cell]]:
        rows = []
        for scope in findings.scopes()[:MOST_ROWS]:
            share = findings.get("share_at_reference", labels[0], scope=scope)
            assert share is not None
            name = Cell(scope, f"{counted(share.count, 'instance')}, {share.against}")
            rows.append([name, *cells(scope)])
        return rows

    gaps = by_scope(lambda scope: [cell(findings.gap(label, scope)) for label in labels])
    differences = by_scope(
        lambda scope: [cell(findings.get("gap_difference", *pair, scope)) for pair in pairs]
    )
    return [
        TextTable(
            "Mean gap by kind of instance",
            "By set, and in thirds by size and by customers per route.",
            ["Instances", *labels],
            gaps,
        ),
        TextTable(
            "Gap difference by kind of instance",
            "In percentage points, on the instances that both solved. Among this many intervals, "
            "some leave out 0 by chance.",
            ["Instances", *(f"{label} against {other}" for label, other in pairs)],
            differences if pairs else [],
        ),
    ]


def _accounts(findings: Findings, labels: list[str]) -> TextTable:
    columns = {
        "Runs": "runs",
        "Failed": "failed_runs",
        "Declined": "declined_runs",
        "Duplicate": "duplicate_runs",
        "Dropped": "dropped_runs",
        "Unsolved instances": "unsolved_instances",
    }
    rows = [
        [Cell(label), *(cell(findings.get(name, label)) for name in columns.values())]
        for label in labels
    ]
    given, dropped, repeated = (
        sum(int(row.value or 0) for row in findings.named(name))
        for name in ("instances", "dropped_instances", "repeated_instances")
    )
    note = (
        f"{counted(given, 'instance')}, of which {dropped:,} dropped as solved by nobody; "
        f"{counted(repeated, 'repeat')} of the same content left out. A duplicate has the same "
        "routes as another seed. A solved run is dropped if another seed failed on its instance."
    )
    return TextTable("Every run accounted for", note, ["Solver", *columns], rows)


def _by_instance(findings: Findings, labels: list[str]) -> TextTable:
    references = {row.scope or "": row.against or "" for row in findings.named("instance_gap")}
    rows = [
        [
            Cell(scope.removeprefix("instance: "), references[scope]),
            *(cell(findings.get("instance_gap", label, scope=scope)) for label in labels),
        ]
        for scope in sorted(references, key=by_number)
    ]
    note = f"Means over seeds. {_NONE} marks an instance that the solver did not solve."
    return TextTable("Gap on each instance", note, ["Instance", *labels], rows)
