"""Findings about final results: counts of runs, gaps, and paired comparisons."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from routelake.learn import statistics
from routelake.learn.statistics import Estimate
from routelake.study.outcomes import Mask, Outcomes

MOST_LISTED = 100

_TIMES = ("seconds", "cpu_seconds", "budget_seconds")


@dataclass(frozen=True)
class Claim:
    """A row of `findings`, before it is given its experiment and study."""

    name: str
    subject: str
    estimate: Estimate
    unit: str
    scope: str = "all"
    against: str | None = None

    def row(self, experiment: str) -> dict[str, Any]:
        fields = vars(self) | vars(self.estimate) | {"experiment": experiment}
        return {key: value for key, value in fields.items() if key != "estimate"}


def run_claims(experiment: str, outcomes: Outcomes) -> Iterator[Claim]:
    """Account for every instance and run, and for the time that runs took."""
    size = outcomes.is_kept.size
    for name, total in {
        "instances": size,
        "dropped_instances": (~outcomes.is_kept).sum(),
        "repeated_instances": outcomes.repeated_instances,
    }.items():
        yield Claim(name, experiment, Estimate(float(total), count=size), "instances")

    for arm, label in enumerate(outcomes.labels):
        own = {column: matrix[arm] for column, matrix in outcomes.cells.items()}
        counts = {
            "runs": own["runs"],
            "failed_runs": own["runs"] - own["solved_runs"] - own["declined_runs"],
            "declined_runs": own["declined_runs"],
            "duplicate_runs": own["solved_runs"] - own["distinct_solutions"],
            "dropped_runs": own["solved_runs"][~outcomes.is_solved[arm]],
        }
        if np.isfinite(own["budget_seconds"]).any():
            counts["overruns"] = own["overruns"]
        for name, values in counts.items():
            yield Claim(name, label, Estimate(float(np.nansum(values)), count=size), "runs")
        unsolved = Estimate(float((~outcomes.is_solved[arm]).sum()), count=size)
        yield Claim("unsolved_instances", label, unsolved, "instances")
        for column in _TIMES:
            if (measured := own[column][np.isfinite(own[column])]).size:
                yield Claim(f"mean_{column}", label, statistics.mean(measured), "seconds")


def gap_claims(outcomes: Outcomes) -> Iterator[Claim]:
    """Each solver's mean gap and its share of runs at the reference, in each scope.

    A mean over only some of a scope's instances gets another name, so that no query ranks a
    solver that skipped the hard ones beside those that did not.
    """
    shares = np.nan_to_num(outcomes.cells["runs_at_reference"] / outcomes.cells["runs"])
    for scope, members in outcomes.scopes.items():
        if (reference := outcomes.reference(members)) is None:
            continue
        for arm, label in enumerate(outcomes.labels):
            solved = members & outcomes.is_solved[arm]
            gap = statistics.mean(outcomes.cells["gap"][arm, solved])
            if gap.low is not None and "best known" not in reference:  # the others cannot be beaten
                gap = replace(gap, low=max(gap.low, min(0.0, gap.value or 0.0)))
            if gap.count == members.sum():
                yield Claim("mean_gap", label, gap, "percent", scope, reference)
            elif gap.count:
                partial = outcomes.reference(solved)
                yield Claim("mean_gap_where_solved", label, gap, "percent", scope, partial)
            share = statistics.share(shares[arm, members])
            yield Claim("share_at_reference", label, share, "share", scope, reference)


def instance_claims(outcomes: Outcomes) -> Iterator[Claim]:
    """Each solver's gap on each instance that it solved, if there are few enough to list."""
    names, references = outcomes.instances["name"], outcomes.instances["reference_kind"]
    if len(names) > MOST_LISTED:
        return
    for arm, entrant in np.argwhere(outcomes.is_solved):
        gap = Estimate(float(outcomes.cells["gap"][arm, entrant]), count=1)
        label, scope = outcomes.labels[arm], f"instance: {names[entrant]}"
        yield Claim("instance_gap", label, gap, "percent", scope, references[entrant])


def paired_claims(outcomes: Outcomes, pairs: list[tuple[str, str]]) -> Iterator[Claim]:
    """Each solver against each of its yardsticks, on the instances that both solved."""
    tests = {}
    for label, other in pairs:
        arms = [outcomes.arms[label], outcomes.arms[other]]
        for scope, members in outcomes.scopes.items():
            for name, estimate, unit in _gap_contrasts(outcomes, arms, members):
                yield Claim(name, label, estimate, unit, scope, other)
        if mixed := outcomes.mixed_cpus.get((arms[0], arms[1])):
            total = Estimate(float(mixed), count=outcomes.is_kept.size)
            yield Claim("mixed_cpu_instances", label, total, "instances", against=other)
        both = outcomes.is_solved[arms].all(axis=0)
        if not both.any():
            continue
        for column in _TIMES:
            times = outcomes.cells[column][arms][:, both]
            if np.isfinite(times).all():
                ratio = statistics.ratio_of_means(*times)
                yield Claim(f"{column}_ratio", label, ratio, "time ratio", against=other)
        p_value = statistics.paired_test(*outcomes.cells["gap"][arms][:, both])
        tests[label, other] = Estimate(p_value, count=int(both.sum()))

    corrected = statistics.holm(np.array([test.value for test in tests.values()]))
    for ((label, other), test), p_value in zip(tests.items(), corrected.tolist(), strict=True):
        yield Claim("p_value", label, test, "probability", against=other)
        holm = Estimate(p_value, count=test.count)
        yield Claim("p_value_holm", label, holm, "probability", against=other)


def _gap_contrasts(
    outcomes: Outcomes, arms: list[int], members: Mask
) -> Iterator[tuple[str, Estimate, str]]:
    own_solved, other_solved = outcomes.is_solved[arms] & members
    own, other = outcomes.cells["gap"][arms][:, own_solved & other_solved]
    if own.size:
        yield "gap_difference", statistics.paired_difference(own, other), "percentage points"
        yield "gap_ratio", statistics.ratio_of_means(own, other), "ratio"
    wins, ties, losses = statistics.wins_ties_losses(own, other)
    for name, total in {
        "wins": wins,
        "ties": ties,
        "losses": losses,
        "walkovers": (own_solved & ~other_solved).sum(),
        "forfeits": (other_solved & ~own_solved).sum(),
    }.items():
        yield name, Estimate(float(total), count=int(members.sum())), "instances"
