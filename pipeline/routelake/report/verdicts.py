"""Whether one solver beats another, decided from findings by one rule for every page and table."""

from enum import StrEnum

from routelake.report.findings import Findings

SIGNIFICANCE = 0.05

FEWEST_INSTANCES = 6
"""With fewer, the signed-rank test cannot reach `SIGNIFICANCE`, whatever the results."""


class Verdict(StrEnum):
    """How a solver compares with its yardstick."""

    BETTER = "better"
    LEANS_BETTER = "perhaps better"
    BETTER_WHERE_SOLVED = "better only where both solve"
    SAME = "identical gaps"
    UNCLEAR = "no clear difference"
    WORSE_WHERE_SOLVED = "worse only where both solve"
    LEANS_WORSE = "perhaps worse"
    WORSE = "worse"
    TOO_FEW = "too few instances"
    NOTHING_SHARED = "no instance in common"
    MIXED_CPUS = "timed on different processors"


def judge(findings: Findings, label: str, other: str) -> Verdict:
    """A firm verdict needs the interval and the corrected test to agree, and nothing forfeited."""
    difference = findings.get("gap_difference", label, other)
    test = findings.get("p_value_holm", label, other)
    if difference is None or test is None or test.value is None:
        return Verdict.NOTHING_SHARED
    if findings.total("mixed_cpu_instances", label, other):
        return Verdict.MIXED_CPUS
    low, high = difference.low, difference.high
    if low is None or high is None or (difference.count or 0) < FEWEST_INSTANCES:
        return Verdict.TOO_FEW
    if findings.total("ties", label, other) == difference.count:
        return Verdict.SAME
    if low <= 0 <= high:
        return Verdict.UNCLEAR
    is_firm = test.value < SIGNIFICANCE
    if high < 0:
        if findings.total("forfeits", label, other):
            return Verdict.BETTER_WHERE_SOLVED
        return Verdict.BETTER if is_firm else Verdict.LEANS_BETTER
    if findings.total("walkovers", label, other):
        return Verdict.WORSE_WHERE_SOLVED
    return Verdict.WORSE if is_firm else Verdict.LEANS_WORSE
