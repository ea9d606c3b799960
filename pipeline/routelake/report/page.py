"""One study's report: a single HTML file that needs no script and no network."""

from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2
from duckdb import DuckDBPyConnection

from routelake.report.comparison_figures import convergence_picture, difference_picture
from routelake.report.conclusions import Conclusion, experiment_conclusions
from routelake.report.failures import find_failures
from routelake.report.findings import Findings
from routelake.report.learning import learning_conclusions, learning_tables
from routelake.report.learning_figures import accuracy_pictures, shap_pictures
from routelake.report.outline import ExperimentOutline, Outline
from routelake.report.picture import Picture
from routelake.report.specimens import InstanceSource, find_specimens
from routelake.report.style import figure_style
from routelake.report.tables import TextTable, experiment_tables

_PROCESSORS = """
select distinct cpu_model from runs semi join (from study_runs where study = ?) using (run_key)
where seconds is not null and cpu_model is not null
order by cpu_model
"""


@dataclass(frozen=True)
class ExperimentPart:
    """All that the page says of one experiment."""

    outline: ExperimentOutline
    conclusions: list[Conclusion]
    pictures: list[Picture]
    tables: list[TextTable]


def page_content(
    lake: DuckDBPyConnection, outline: Outline, instances: InstanceSource
) -> dict[str, Any]:
    """The words, tables and figures that the template lays out."""
    findings = Findings.load(lake, outline.name)
    learnt = findings.of(None)
    failures, more_failures = find_failures(lake, outline.name)
    experiments = sorted(outline.experiments, key=lambda each: (each.is_training, not each.pairs))
    with figure_style():
        return {
            "study": outline,
            "experiments": [
                _experiment_part(lake, outline.name, experiment, findings.of(experiment.name))
                for experiment in experiments
            ],
            "specimens": find_specimens(lake, outline, instances),
            "learning_conclusions": learning_conclusions(learnt, outline),
            "accuracy_pictures": accuracy_pictures(learnt, outline),
            "shap_pictures": shap_pictures(lake, learnt, outline),
            "learning_tables": learning_tables(learnt, outline),
            "failures": failures,
            "more_failures": more_failures,
            "processors": [row[0] for row in lake.execute(_PROCESSORS, [outline.name]).fetchall()],
            "version": metadata.version("routelake"),
        }


def render_page(templates: Path, content: dict[str, Any], other_pages: dict[str, str]) -> str:
    """`other_pages` has the relative address of each further study to link to."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(content, other_pages=other_pages)


def _experiment_part(
    lake: DuckDBPyConnection, study: str, outline: ExperimentOutline, findings: Findings
) -> ExperimentPart:
    pictures = []
    if outline.pairs or not outline.is_training:
        pictures = [
            convergence_picture(lake, study, outline.name, findings.ranking()),
            difference_picture(findings, outline.pairs),
        ]
    return ExperimentPart(
        outline,
        experiment_conclusions(findings, outline),
        [picture for picture in pictures if picture],
        experiment_tables(findings, outline.budgets),
    )
