import pytest

from routelake.report.conclusions import experiment_conclusions
from routelake.report.findings import Finding
from routelake.report.verdicts import Verdict, judge
from routelake.study import outcomes
from routelake.study.reporting import outline_of
from scripted_lake import ScriptedLake

BASE = [110, 111, 112, 113, 114, 115, 116]


def shifted(*changes):
    return [c if isinstance(c, str) else cost + c for cost, c in zip(BASE, changes, strict=True)]


@pytest.mark.parametrize(
    ("mine", "verdict"),
    [
        (shifted(-1, -2, -3, -1, -2, -3, -2), Verdict.BETTER),
        (shifted(1, 2, 3, 1, 2, 3, 2), Verdict.WORSE),
        (shifted(-1, 2, -3, 1, -2, 3, -2), Verdict.UNCLEAR),
        (shifted(-2, -2, -2, -2, -2, 0, 0), Verdict.LEANS_BETTER),
        (shifted(-1, -2, -3, -1, -2, -3, "crashed"), Verdict.BETTER_WHERE_SOLVED),
        (shifted(-5, -5, -5, -5, -5, "crashed", "crashed"), Verdict.TOO_FEW),
        (BASE, Verdict.SAME),
        (["declined"] * 7, Verdict.NOTHING_SHARED),
    ],
)
def test_verdicts(mine, verdict):
    findings = ScriptedLake(["base", "mine"]).table(base=BASE, mine=mine).findings()
    assert judge(findings, "mine", "base") is verdict


def test_one_lucky_solver_among_many_gets_no_firm_verdict():
    lucky = shifted(-1, -2, -3, -1, -2, -3, -2)
    results = {"base": BASE, "lucky": lucky, **dict.fromkeys("wxyz", BASE)}
    findings = ScriptedLake(results).table(**results).findings()
    assert judge(findings, "lucky", "base") is Verdict.LEANS_BETTER


def conclusions(lake):
    return experiment_conclusions(lake.findings(), outline_of(lake.study).experiments[0])


def test_a_gain_over_the_baseline_but_not_over_the_control_is_not_shown_as_a_gain():
    results = {"base": BASE * 2, "shuffled": shifted(*[-2] * 7) * 2}
    results["mine"] = shifted(-1, -3, -1, -3, -1, -3, -3) * 2
    first = conclusions(ScriptedLake(results, controls="shuffled").table(**results))[0]
    assert first.headline == "mine beats base; it shows no clear gain or loss against shuffled."
    assert first.tone == "unclear"


def test_extra_time_and_failures_stand_beside_a_gain():
    lake = ScriptedLake(["base", "mine"])
    for cost, mine in zip(BASE, shifted(*[-2] * 6, "timed-out"), strict=True):
        instance = lake.instance()
        lake.run("base", instance, cost)
        lake.run("mine", instance, mine, seconds=15, cpu_seconds=30)
    verdict, standing, caution = conclusions(lake)
    assert verdict.headline == (
        "mine has lower gaps than base (with more time) only where it has a result. "
        "It left 1 instance unsolved."
    )
    assert "1.5 times the time and 3 times the CPU time" in verdict.support[0]
    assert (
        standing.headline == "base has the lowest mean gap of those that solved the most: 13.00%."
    )
    assert caution.headline == "1 run failed and 7 runs over budget."


def test_a_busy_machine_is_named():
    lake = ScriptedLake(["base", "mine"])
    instance = lake.instance()
    lake.run("base", instance, 102, cpu_seconds=5)
    lake.run("mine", instance, 101)
    verdict, _, caution = conclusions(lake)
    assert "in equal time and 2 times the CPU time" in verdict.support[0]
    assert caution.headline == "Timed runs did not have a whole core."
    assert "time: base 5.00\N{NO-BREAK SPACE}s in 10.00\N{NO-BREAK SPACE}s." in caution.support[0]


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [(0.0034, "percent", "0.0034%"), (-1e-12, "ratio", "0.000000"), (0.75, "share", "75.0%")],
)
def test_small_figures_keep_their_digits(value, unit, text):
    assert Finding("any", "any", value, unit=unit).figure == text


def test_rivals_timed_on_different_processors_get_no_verdict(monkeypatch):
    monkeypatch.setattr(outcomes, "_MIXED_CPUS", "values (0, 1, 2), (1, 0, 2)")
    lake = ScriptedLake(["base", "mine"]).table(base=BASE, mine=shifted(*[-2] * 7))
    verdict = conclusions(lake)[0]
    assert verdict.headline == "mine has no verdict against base, timed on another processor."
    assert "on 2 instances. Give the experiment a new batch label" in verdict.support[0]
