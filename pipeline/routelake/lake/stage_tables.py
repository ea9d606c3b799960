"""The tables that stages derive from runs. Each becomes a view by being listed at the end."""

from routelake.lake.table import INTEGER, REAL, TEXT, Table, columns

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
    "An example that a model learns from.",
    ("study", "training_set", "example"),
    columns(
        study=_STUDY,
        training_set=(TEXT, "The training set's name."),
        example=(INTEGER, "Its row in the training set."),
        instance_key=(TEXT, "The instance that it comes from."),
    ),
)

SHAP_VALUES = Table(
    "shap_values",
    "What one feature adds to one prediction.",
    ("study", "training_set", "example", "feature"),
    columns(
        study=_STUDY,
        training_set=(TEXT, "The training set's name."),
        example=(INTEGER, "Its row in the training set."),
        feature=(TEXT, "The feature's name."),
        feature_value=(REAL, "The feature's value."),
        shap_value=(REAL, "Its contribution, in log-odds."),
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
