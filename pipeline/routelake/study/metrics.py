"""The metrics and features that a study measures: all that are built in, and the user's own."""

from collections.abc import Callable
from pathlib import Path

from routelake.lake.tables import SOLUTION_METRICS as METRIC_TABLE
from routelake.measure.registry import INSTANCE_FEATURES, SOLUTION_METRICS, Metric, own_metric
from routelake.problem.errors import InputError
from routelake.solvers.identity import revision_of
from routelake.solvers.user_code import import_target
from routelake.study.model import Study

Blame = Callable[[list[str], InputError], InputError]


def metrics_of(
    study: Study, folder: Path, blame: Blame = lambda _, error: error
) -> dict[str, list[Metric]]:
    """The columns of each table of measurements. `blame` adds a fault's place in the study."""
    metrics = {
        "solution_metrics": list(SOLUTION_METRICS.values()),
        "instance_features": list(INSTANCE_FEATURES.values()),
    }
    # SQL ignores the letter case of column names.
    taken = {n.lower() for n in (*SOLUTION_METRICS, *INSTANCE_FEATURES, *METRIC_TABLE.schema.names)}
    for table, key in {"solution_metrics": "metrics", "instance_features": "features"}.items():
        for name, target in getattr(study, key).items():
            try:
                if name.lower() in taken:
                    raise InputError("this name is taken; choose another")
                function, files = import_target(target, folder)
                revision = revision_of([target.partition(":")[2]], files)
                metrics[table].append(own_metric(name, function, revision))
            except InputError as error:
                raise blame([key, name], error) from None
            taken.add(name.lower())
    return metrics
