"""The comparison stage: what each experiment shows, as findings and convergence curves.

docs/report.md defines each finding.
"""

from typing import TYPE_CHECKING, Any

from routelake.lake.stage_tables import CONVERGENCE, FINDINGS
from routelake.study.model import Study

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from routelake.study.plan import Plan

REVISION = 3


def ingredients(study: Study) -> object:
    """What the findings depend on besides the runs."""
    pairs = {name: pairs_to_compare(study, name) for name in study.experiments}
    units = {name: time_unit(study, name) for name in study.experiments}
    return {"revision": REVISION, "pairs": pairs, "time_units": units}


def pairs_to_compare(study: Study, name: str) -> list[tuple[str, str]]:
    """(label, yardstick): all against the baseline, and all other solvers against each control.

    Without a baseline the first solver stands in, unless the runs are only training data.
    """
    experiment = study.experiments[name]
    if experiment.baseline is None and name in study.training_experiments:
        return []
    labels = experiment.labels
    baseline = experiment.baseline or labels[0]
    controls = [label for label in dict.fromkeys(experiment.controls) if label != baseline]
    contenders = [label for label in labels if label not in (baseline, *controls)]
    pairs = [(label, other) for label in contenders for other in (baseline, *controls)]
    return pairs + [(control, baseline) for control in controls]


def time_unit(study: Study, name: str) -> str:
    """The unit in which a solver's runs on different instances take about equally long."""
    experiment = study.experiments[name]
    budgets = [arm.budget or experiment.budget for arm in experiment.solvers if not arm.is_imported]
    if any(budget and budget.seconds_by_instance for budget in budgets):
        return "share of the longest budget"
    if any(budget and budget.seconds_per_customer for budget in budgets):
        return "seconds per customer"
    return "seconds"


def compare(plan: "Plan") -> None:
    """The job: write the study's findings and curves."""
    with plan.connect() as lake:
        findings, curves = compare_study(lake, plan.study)
    plan.write("comparison", CONVERGENCE, curves)
    plan.write("comparison", FINDINGS, findings)


def compare_study(
    lake: "DuckDBPyConnection", study: Study
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The rows of `findings` and of `convergence` for every experiment."""
    # The planner imports this module, and should not wait for SciPy.
    from routelake.study.convergence import curve_rows, sample_progress, speed_claims
    from routelake.study.outcomes import load_outcomes
    from routelake.study.standings import gap_claims, instance_claims, paired_claims, run_claims

    findings, curves = [], []
    for name, experiment in study.experiments.items():
        pairs = pairs_to_compare(study, name)
        outcomes = load_outcomes(lake, study.name, name, experiment)
        progress = sample_progress(lake, outcomes)
        claims = [
            *run_claims(name, outcomes),
            *gap_claims(outcomes),
            *instance_claims(outcomes),
            *paired_claims(outcomes, pairs),
            *speed_claims(progress, pairs),
        ]
        findings += [claim.row(name) for claim in claims]
        rows = curve_rows(outcomes, progress, time_unit(study, name))
        curves += [row | {"experiment": name} for row in rows]
    return findings, curves
