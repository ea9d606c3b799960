"""The report job: a page for the study, and the same as the lake's front page."""

from urllib.parse import quote

from routelake.lake.files import write_text
from routelake.measure.registry import INSTANCE_FEATURES, SOLUTION_METRICS
from routelake.report.outline import ExperimentOutline, Outline
from routelake.report.page import page_content, render_page
from routelake.study.comparison import pairs_to_compare
from routelake.study.experiment_model import Arm, Experiment
from routelake.study.locator import workflow_root
from routelake.study.model import Study
from routelake.study.plan import Plan


def write_report(plan: Plan) -> None:
    """The front page shows the study that ran last, and links to the pages of the others."""
    with plan.connect() as lake:
        content = page_content(lake, outline_of(plan.study), plan.instances)
    templates = workflow_root() / "workflow" / "templates"
    folder = plan.lake.report.parent
    pages = {record.name: f"studies/{record.name}.html" for record in plan.lake.records()}
    write_text(folder / pages.pop(plan.study.name), render_page(templates, content, {}))
    links = {name: quote(page) for name, page in sorted(pages.items()) if (folder / page).exists()}
    write_text(plan.lake.report, render_page(templates, content, links))


def outline_of(study: Study) -> Outline:
    """What the page needs from the study file."""
    experiments = [
        ExperimentOutline(
            name,
            experiment.description,
            {
                label: _budget_words(experiment, arm)
                for arm in experiment.solvers
                for label, _ in arm.grid_points()
            },
            pairs_to_compare(study, name),
            is_training=name in study.training_experiments,
        )
        for name, experiment in study.experiments.items()
    ]
    meanings = {
        name: known.meaning for name, known in (SOLUTION_METRICS | INSTANCE_FEATURES).items()
    }
    meanings |= dict.fromkeys(study.metrics, "")
    if study.learning:
        from routelake.measure.edge_features import EDGE_FEATURES  # brings in Numba

        meanings = EDGE_FEATURES | meanings
    training_sets = list(study.learning.training_sets) if study.learning else []
    return Outline(study.name, study.description, experiments, training_sets, meanings)


def _budget_words(experiment: Experiment, arm: Arm) -> str:
    if arm.is_imported or (budget := arm.budget or experiment.budget) is None:
        return "imported"
    if budget.iterations is not None:
        return f"{budget.iterations:,} iterations"
    if budget.seconds_per_customer is not None:
        return f"{budget.seconds_per_customer:g} s per customer"
    return f"{budget.seconds:g} s" if budget.seconds else "seconds by instance"
