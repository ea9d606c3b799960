"""The learning stage: training sets, the quality models, the edge model and their findings.

docs/learning.md defines each finding.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from routelake.formats.text import read_text
from routelake.lake.files import atomic
from routelake.lake.stage_tables import FINDINGS, SHAP_VALUES, TRAINING_SETS
from routelake.learn.published import svm_accuracy
from routelake.measure.registry import EDGE_FEATURES_REVISION, INSTANCE_FEATURES, SOLUTION_METRICS
from routelake.models.stored import FORMAT_VERSION
from routelake.problem.errors import InputError
from routelake.study import training_sets
from routelake.study.learning_model import Learning, TrainingSet
from routelake.study.model import Study
from routelake.study.stages import MODEL_FILE, QUALITY_MODELS, stage_folders
from routelake.study.training_sets import Pool, Selection

if TYPE_CHECKING:  # the planner imports this module, and should not wait for XGBoost
    from routelake.study.lessons import Lesson
    from routelake.study.plan import Plan

REVISION = 2

_STAGE = "learning"
_PAPER_FEATURES = {f"S{n}" for n in range(1, 11)} | {f"I{n}" for n in range(1, 9)}
_EARLY_STOPPED = {"gls", "kgls"}


def ingredients(study: Study) -> object:
    """What the results depend on besides the runs. A faulty training set is refused here."""
    if study.learning is None:
        return None
    recipes = {}
    for name, recipe in study.learning.training_sets.items():
        _check_names(study, name, recipe)
        own_sql = recipe.sql and read_text(recipe.sql)
        if recipe.sql:
            _select(training_sets.empty_pool(study), recipe)
        recipes[name] = recipe.model_dump(exclude={"sql"}) | {"sql": own_sql}
    return {
        "revisions": [REVISION, EDGE_FEATURES_REVISION, FORMAT_VERSION],
        "settings": study.learning.model_dump(exclude={"training_sets"}),
        "recipes": recipes,
        "sql": [training_sets.sql_file(name) for name in training_sets.SQL_FILES],
    }


def learn(plan: "Plan") -> None:
    """The job: write the study's models, training sets, SHAP values and findings."""
    study, learning = plan.study, plan.study.learning
    assert learning is not None
    with plan.connect() as lake:
        pool = training_sets.load_pool(lake, study)
    selections = {name: _select(pool, recipe) for name, recipe in learning.training_sets.items()}
    if stage_folders(study, plan.phase_keys)[_STAGE] != plan.stages[_STAGE]:
        raise InputError("the training SQL was edited while the study ran; run it again")
    plan.path(_STAGE, QUALITY_MODELS).mkdir(parents=True, exist_ok=True)
    chosen = {key for selection in selections.values() for key in selection.column("instance_key")}
    layout_of = {instance.key: instance.layout_key for instance in plan.instances(chosen)}
    lessons = [_learn_quality(plan, learning, layout_of, *named) for named in selections.items()]
    lessons.append(_learn_edges(plan, learning, pool))
    plan.write(_STAGE, TRAINING_SETS, [row for lesson in lessons for row in lesson.examples])
    plan.write(_STAGE, SHAP_VALUES, [row for lesson in lessons for row in lesson.shap_values])
    plan.write(_STAGE, FINDINGS, [row for lesson in lessons for row in lesson.findings])


def published_accuracy(study: Study, recipe: TrainingSet, selection: Selection) -> float | None:
    """The paper's figure, if the training set is made as one of the paper's was."""
    groups = [study.instances[name] for name in recipe.instances or _training_groups(study)]
    classes = {number for group in groups for number in group.instance_class or [0]}
    worse_solvers = set(selection.column("solver")[~selection.column("is_good")])
    is_alike = (
        recipe.sql is None
        and recipe.equal_routes
        and set(_features(study, recipe)) == _PAPER_FEATURES
        and worse_solvers <= _EARLY_STOPPED
        and len(classes) == 1
        and classes != {0}
    )
    return svm_accuracy(classes.pop(), recipe.gap) if is_alike else None


def _learn_quality(
    plan: "Plan", learning: Learning, layout_of: dict[str, str], name: str, selection: Selection
) -> "Lesson":
    from routelake.learn import boosting, quality
    from routelake.study.lessons import learn_quality

    recipe = learning.training_sets[name]
    published = published_accuracy(plan.study, recipe, selection)
    features = _features(plan.study, recipe)
    lesson = learn_quality(name, selection, layout_of, features, learning.folds, published)
    if lesson.model is not None:
        known = {name: revision for table in plan.measures.values() for name, revision, _ in table}
        revisions = {feature: known[feature] for feature in lesson.features}
        with atomic(plan.path(_STAGE, QUALITY_MODELS) / f"{name}.json") as draft:
            boosting.save(lesson.model, quality.KIND, revisions, draft)
    return lesson


def _learn_edges(plan: "Plan", learning: Learning, pool: Pool) -> "Lesson":
    from routelake.learn.edges import edge_examples, save_edge_model
    from routelake.problem.solution import Solution
    from routelake.study.lessons import learn_edges

    selection = training_sets.select_good(pool, learning.edges.most_customers)
    if not len(selection.examples):
        counts = "; ".join(
            f"{count} have {why}" for why, count in selection.dropped.items() if count
        )
        raise InputError(f"no training instance has a good solution to learn from: {counts}")
    with plan.connect() as lake:
        lake.register("good", selection.examples.select(["run_key"]))
        query = "select instance_key, routes from runs semi join good using (run_key)"
        routes = dict(lake.execute(query).fetchall())
    found = {
        instance.key: edge_examples(instance, Solution.of(routes[instance.key]))
        for instance in plan.instances(routes)
    }
    examples = [found[key] for key in selection.column("instance_key")]
    lesson = learn_edges(selection, examples, learning.folds, learning.edges.trees)
    assert lesson.model is not None
    with atomic(plan.path(_STAGE, MODEL_FILE)) as draft:
        save_edge_model(lesson.model, draft)
    return lesson


def _select(pool: Pool, recipe: TrainingSet) -> Selection:
    if recipe.sql is None:
        return training_sets.select_pairs(pool, recipe)
    return training_sets.select_own(pool, recipe.instances, recipe.sql)


def _features(study: Study, recipe: TrainingSet) -> list[str]:
    return recipe.features or _all_features(study)


def _all_features(study: Study) -> list[str]:
    return [*SOLUTION_METRICS, *study.metrics, *INSTANCE_FEATURES, *study.features]


def _training_groups(study: Study) -> list[str]:
    experiments = (study.experiments[name] for name in study.training_experiments)
    return [group for experiment in experiments for group in experiment.instances]


def _check_names(study: Study, name: str, recipe: TrainingSet) -> None:
    experiments = (study.experiments[name] for name in study.training_experiments)
    offered: dict[str, Iterable[str]] = {
        "instances": _training_groups(study),
        "worse": [label for experiment in experiments for label in experiment.labels],
        "features": _all_features(study),
    }
    for key, known in offered.items():
        if unknown := [given for given in getattr(recipe, key) or [] if given not in known]:
            choices = ", ".join(dict.fromkeys(known))
            raise InputError(
                f"learning.training_sets.{name}.{key} names {unknown[0]!r}, "
                f"but the training experiments have only {choices}"
            )
