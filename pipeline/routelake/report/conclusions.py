"""What an experiment shows, in sentences. Every figure in them is a row of `findings`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from routelake.report.findings import Findings, counted, listed
from routelake.report.outline import ExperimentOutline
from routelake.report.verdicts import Verdict, judge

Tone = Literal["gain", "loss", "unclear", "fact", "caution"]

_MOST_SOLVERS = 5
_EQUAL_TIME = 0.05
_FAIR_SHARE = 0.8
_CLOCK_SLACK = 0.02

_PHRASES: dict[Verdict, tuple[Tone, str]] = {
    Verdict.BETTER: ("gain", "beats {}"),
    Verdict.LEANS_BETTER: ("unclear", "may be better than {}, but the evidence is not firm"),
    Verdict.BETTER_WHERE_SOLVED: ("caution", "has lower gaps than {} only where it has a result"),
    Verdict.SAME: ("unclear", "has the same gaps as {}"),
    Verdict.UNCLEAR: ("unclear", "shows no clear gain or loss against {}"),
    Verdict.WORSE_WHERE_SOLVED: ("caution", "has higher gaps than {} where both have a result"),
    Verdict.LEANS_WORSE: ("unclear", "may be worse than {}, but the evidence is not firm"),
    Verdict.WORSE: ("loss", "does worse than {}"),
    Verdict.TOO_FEW: ("unclear", "has too few results for a verdict against {}"),
    Verdict.NOTHING_SHARED: ("caution", "has no solved instance in common with {}"),
    Verdict.MIXED_CPUS: ("caution", "has no verdict against {}, timed on another processor"),
}


@dataclass(frozen=True)
class Conclusion:
    """A claim, and the sentences that support it."""

    tone: Tone
    headline: str
    support: list[str]


def experiment_conclusions(findings: Findings, experiment: ExperimentOutline) -> list[Conclusion]:
    """The standing, the verdicts on the leading solvers, and whatever went wrong."""
    cautions = [*_cautions(findings, experiment.name), *_starvation(findings)]
    if experiment.is_training and not experiment.pairs:
        return cautions
    yardsticks = defaultdict(list)
    for label, other in experiment.pairs:
        yardsticks[label].append(other)
    leaders = [label for label in findings.ranking() if label in yardsticks][:_MOST_SOLVERS]
    verdicts = [_verdict(findings, label, yardsticks[label]) for label in leaders]
    return [*verdicts, _standing(findings), *cautions]


def _standing(findings: Findings) -> Conclusion:
    first, *others = findings.ranking()
    gap, share = findings.gap(first), findings.get("share_at_reference", first)
    if gap is None or share is None:
        return Conclusion("caution", "No solver has a result on any instance.", [])
    if not others and gap.against == "best in this lake":
        solved = f"{first} solved {counted(gap.count, 'instance')}"
        return Conclusion("fact", f"{solved}, with no rival or published cost to judge it by.", [])
    if others:
        among = "" if _solved_alike(findings) else " of those that solved the most"
        headline = f"{first} has the lowest mean gap{among}: {gap.figure}."
    else:
        where = "" if gap.name == "mean_gap" else " where it has a result"
        headline = f"{first} has a mean gap of {gap.figure}{where}."
    of_all = "" if gap.count == share.count else f"{gap.count:,} of "
    support = [
        f"Its routes cost {gap.with_interval} more than the {gap.against} on "
        f"{of_all}{counted(share.count, 'instance')}, and {share.figure} of its runs reach that."
    ]
    if runners_up := [_gap_of(findings, label) for label in others[:_MOST_SOLVERS]]:
        support.append(f"Next: {listed(runners_up)}.")
    return Conclusion("fact", headline, support)


def _solved_alike(findings: Findings) -> bool:
    return len({row.value for row in findings.named("unsolved_instances")}) == 1


def _gap_of(findings: Findings, label: str) -> str:
    if (gap := findings.gap(label)) is None:
        return f"{label} with no result"
    where = "" if gap.name == "mean_gap" else f" on the {gap.count:,} that it solved"
    return f"{label} at {gap.figure}{where}"


def _verdict(findings: Findings, label: str, yardsticks: list[str]) -> Conclusion:
    groups = defaultdict(list)
    for other in yardsticks:
        groups[judge(findings, label, other), _handicap(findings, label, other)].append(other)
    clauses = [_PHRASES[key[0]][1].format(listed(who) + key[1]) for key, who in groups.items()]
    tones = {_PHRASES[verdict][0] for verdict, _ in groups}
    tone: Tone = tones.pop() if len(tones) == 1 else "unclear"
    headline = f"{label} {'; it '.join(clauses)}."
    if any(findings.total("forfeits", label, other) for other in yardsticks):
        tone = "loss" if tone == "loss" else "caution"
        unsolved = findings.total("unsolved_instances", label)
        headline += f" It left {counted(unsolved, 'instance')} unsolved."
    support = [" ".join(_evidence(findings, label, other)) for other in yardsticks]
    return Conclusion(tone, headline, list(filter(None, support)))


def _handicap(findings: Findings, label: str, other: str) -> str:
    """Words for a headline, if the solver with the lower gaps also had more time."""
    difference = findings.get("gap_difference", label, other)
    if difference is None or not difference.value:
        return ""
    ratios = _time_ratios(findings, label, other).values()
    if difference.value < 0:
        return " (with more time)" if max(ratios, default=1) > 1 + _EQUAL_TIME else ""
    return " (with less time)" if min(ratios, default=1) < 1 - _EQUAL_TIME else ""


def _evidence(findings: Findings, label: str, other: str) -> Iterator[str]:
    if mixed := findings.total("mixed_cpu_instances", label, other):
        yield f"It and {other} ran on different processor models on {counted(mixed, 'instance')}."
        yield "Give the experiment a new batch label, to time them again side by side."
        return
    if difference := findings.get("gap_difference", label, other):
        change = "the same"
        if difference.value:
            direction = "lower" if difference.value < 0 else "higher"
            change = f"{difference.written(abs(difference.value))} percentage points {direction}"
        if difference.interval:
            change += f" (95% interval of the difference: {difference.interval})"
        if (ratio := findings.get("gap_ratio", label, other)) and ratio.value is not None:
            change += f", or {ratio.figure} times as large"
        yield f"Against {other}{_time_taken(findings, label, other)}, its mean gap is {change}."
        wins, ties, losses = (findings.total(n, label, other) for n in ("wins", "ties", "losses"))
        instances = counted(difference.count, "instance")
        yield f"It won {wins:,}, tied {ties:,} and lost {losses:,} of {instances}."
    if speed := findings.get("time_to_target_ratio", label, other):
        yield f"To reach the same cost it took {speed.with_interval} times as long."
    for name, solver, loser in [("forfeits", other, label), ("walkovers", label, other)]:
        if number := findings.total(name, label, other):
            instances = counted(number, "instance")
            yield f"Not compared: {instances} that {solver} solved and {loser} did not."


def _time_ratios(findings: Findings, label: str, other: str) -> dict[str, float]:
    """As measured, not as budgeted."""
    names = {"time": "seconds_ratio", "CPU time": "cpu_seconds_ratio"}
    ratios = {clock: findings.get(name, label, other) for clock, name in names.items()}
    return {clock: ratio.value for clock, ratio in ratios.items() if ratio and ratio.value}


def _time_taken(findings: Findings, label: str, other: str) -> str:
    ratios = _time_ratios(findings, label, other)
    if "time" not in ratios:
        return ""
    if abs(ratios.get("CPU time", 0) / ratios["time"] - 1) <= _EQUAL_TIME:
        del ratios["CPU time"]
    return ", in " + listed(
        f"equal {clock}" if abs(ratio - 1) <= _EQUAL_TIME else f"{ratio:.3g} times the {clock}"
        for clock, ratio in ratios.items()
    )


def _starvation(findings: Findings) -> Iterator[Conclusion]:
    """Budgets are wall time, so on a busy machine solvers get less than the study meant."""
    starved = []
    for row in findings.named("mean_budget_seconds"):
        wall, cpu = (findings.get(f"mean_{n}", row.subject) for n in ("seconds", "cpu_seconds"))
        if wall and cpu and (cpu.value or 0) < _FAIR_SHARE * (wall.value or 0) - _CLOCK_SLACK:
            starved.append(f"{row.subject} {cpu.figure} in {wall.figure}")
    if starved:
        support = (
            f"Mean CPU time in mean wall time: {listed(starved[:_MOST_SOLVERS])}. Unless a solver "
            "waits by design, the machine was busy; time the runs again under a new batch label."
        )
        yield Conclusion("caution", "Timed runs did not have a whole core.", [support])


def _cautions(findings: Findings, experiment: str) -> Iterator[Conclusion]:
    events = {
        "failed_runs": "failed",
        "declined_runs": "declined",
        "overruns": "over budget",
    }
    headlines, support = [], []
    for name, event in events.items():
        if rows := [row for row in findings.named(name) if row.value]:
            rows.sort(key=lambda row: -(row.value or 0))
            total = sum(int(row.value or 0) for row in rows)
            headlines.append(f"{counted(total, 'run')} {event}")
            shares = [
                f"{row.figure} of {findings.total('runs', row.subject):,} by {row.subject}"
                for row in rows[:_MOST_SOLVERS]
            ]
            more = ["more by others"] if len(rows) > _MOST_SOLVERS else []
            support.append(f"{event.capitalize()}: {listed(shares + more)}.")
    if dropped := findings.total("dropped_instances", experiment):
        headlines.append(f"{counted(dropped, 'instance')} dropped")
        support.append(
            "An instance that no solver solved, and that has no published cost, has no gap."
        )
    if headlines:
        yield Conclusion("caution", f"{listed(headlines)}.", [" ".join(support)])
