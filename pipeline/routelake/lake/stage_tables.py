"""The tables that stages derive from runs. Each becomes a view by being listed at the end."""

import pyarrow as pa

from routelake.lake.table import FLAG, INTEGER, REAL, TEXT, Table, columns

_STUDY = (TEXT, "The study's name.")

FINDINGS = Table(
    "findings",
    "A result that a study claims.",
    ("study", "name", "subject", "experiment", "scope", "against"),
    columns(
        study=_STUDY,
        name=(TEXT, "What was measured."),
        subject=(TEXT, "What it was measured of, such as a solver's label or a model."),
        value=(REAL, "The estimate."),
        low=(REAL, "The lower end of its 95% interval."),
        high=(REAL, "The upper end of its 95% interval."),
        published=(REAL, "The figure that a paper gives for it, if any."),
        experiment=(TEXT, "The experiment that it comes from."),
        scope=(TEXT, "The instances that it covers, such as all, or one set."),
        against=(TEXT, "The baseline of a comparison, or the reference of a gap."),
        count=(INTEGER, "The number of instances behind it."),
        unit=(TEXT, "The unit of the value."),
    ),
)

CONVERGENCE = Table(
    "convergence",
    "A solver's mean gap at one moment, over instances that all solvers with a curve solved.",
    ("study", "experiment", "label", "step"),
    columns(
        study=_STUDY,
        experiment=(TEXT, "The experiment's name."),
        label=(TEXT, "The solver's label in the experiment."),
        step=(INTEGER, "Its place on the curve, from 1."),
        time=(REAL, "Wall time since the runs began."),
        time_unit=(TEXT, "seconds, seconds per customer, or share of the longest budget."),
        gap_percent=(REAL, "The mean gap of the best solutions so far, in percent."),
        low=(REAL, "The lower end of its 95% interval."),
        high=(REAL, "The upper end of its 95% interval."),
        count=(INTEGER, "The number of instances, which is the same at every moment."),
    ),
)

TRAINING_SETS = Table(
    "training_sets",
    "A solution that a model learns from.",
    ("study", "training_set", "example"),
    columns(
        study=_STUDY,
        training_set=(TEXT, "The training set's name; `edges` for the edge model's."),
        example=(INTEGER, "Its row in the training set, from 0."),
        instance_key=(TEXT, "The instance that it solves."),
        run_key=(TEXT, "The run that found it."),
        label=(TEXT, "The label of that run's solver."),
        is_good=(FLAG, "Whether it is an example of a good solution, or of a worse one."),
        gap_percent=(REAL, "Its cost above the best training run on its instance, in percent."),
        fold=(INTEGER, "The fold that holds its instance out, from 0."),
        probability=(REAL, "That it is good, by the XGBoost model that did not see its instance."),
        features=(pa.map_(TEXT, REAL), "What the quality model sees of it. Null for `edges`."),
    ),
)

SHAP_VALUES = Table(
    "shap_values",
    "What one feature adds to a stored model's prediction for one example, or one of its edges.",
    ("study", "training_set", "example", "edge", "feature"),
    columns(
        study=_STUDY,
        training_set=(TEXT, "The training set's name."),
        example=(INTEGER, "The solution's row in the training set. Large sets are sampled."),
        edge=(TEXT, "For the edge model, a candidate edge by its node numbers, such as 0-17."),
        feature=(TEXT, "The feature's name."),
        feature_value=(REAL, "The feature's value. Null where it is undefined."),
        shap_value=(REAL, "Its contribution, in log-odds of being good."),
        base_value=(REAL, "The log-odds that the contributions of all features are added to."),
    ),
)

RULES = Table(
    "rules",
    "A readable rule drawn from a model.",
    ("study", "training_set", "rule"),
    columns(
        study=_STUDY,
        training_set=(TEXT, "The training set's name."),
        rule=(TEXT, "Its conditions."),
    ),
)

STAGE_TABLES = (TRAINING_SETS, SHAP_VALUES, RULES, FINDINGS, CONVERGENCE)
