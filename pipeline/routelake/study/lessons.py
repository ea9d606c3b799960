"""Turn a training set into a model, its findings and its rows of the lake's tables."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xgboost
from scipy.special import expit

from routelake.learn import boosting, edges, quality, statistics
from routelake.learn.folds import grouped_folds
from routelake.learn.statistics import Estimate
from routelake.measure.edge_features import EDGE_FEATURES
from routelake.problem.distances import Floats
from routelake.study.learning_model import EDGES
from routelake.study.training_sets import Selection

Row = dict[str, Any]

FEWEST_INSTANCES = 10
"""With fewer layouts than this, cross-validation says nothing, and there is no quality model."""

_MOST_EXPLAINED_SOLUTIONS = 10_000
_EXPLAINED_EDGE_INSTANCES = 100
_EXPLAINED_EDGES_EACH = 20


@dataclass
class Lesson:
    """All that is learnt from one training set."""

    name: str
    model: xgboost.Booster | None = None
    features: list[str] = field(default_factory=list)
    examples: list[Row] = field(default_factory=list)
    shap_values: list[Row] = field(default_factory=list)
    findings: list[Row] = field(default_factory=list)

    def claim(self, name: str, subject: str, estimate: Estimate, unit: str, **more: Any) -> None:
        place = {"name": name, "subject": subject, "scope": self.name, "unit": unit}
        self.findings.append(place | vars(estimate) | more)


def learn_quality(
    name: str,
    selection: Selection,
    layout_of: Mapping[str, str],
    features: Sequence[str],
    fold_count: int,
    published: float | None,
) -> Lesson:
    """A model of good against worse solutions. `published` is a paper's accuracy of the SVM."""
    layouts = [layout_of[key] for key in selection.column("instance_key")]
    lesson, folds = _begin(name, selection, layouts, fold_count)
    instances, is_good = selection.column("instance_key"), selection.column("is_good")
    for feature in dict.fromkeys(features):
        if quality.restates_cost(instances, selection.feature(feature), selection.column("cost")):
            lesson.claim("excluded_features", feature, Estimate(1.0), "features")
        else:
            lesson.features.append(feature)
    if not lesson.features:
        return lesson
    rows = np.column_stack([selection.feature(feature) for feature in lesson.features])
    for example, row in zip(lesson.examples, rows, strict=True):
        example["features"] = dict(zip(lesson.features, _with_nulls(row), strict=True))
    if len(set(layouts)) < FEWEST_INSTANCES or not quality.can_validate(is_good, folds):
        return lesson

    margins = quality.held_out_margins(rows, is_good, folds)
    for example, probability in zip(lesson.examples, expit(margins["xgboost"]), strict=True):
        example["probability"] = probability
    _claim_accuracies(lesson, instances, is_good, margins, published)
    _claim_contrasts(lesson, selection, rows)
    lesson.model = quality.train_quality_model(rows, is_good)
    shown = rows[:_MOST_EXPLAINED_SOLUTIONS]
    _explain(lesson, shown, [{"example": example} for example in range(len(shown))])
    return lesson


def learn_edges(
    selection: Selection, examples: Sequence[edges.EdgeExamples], fold_count: int, trees: int
) -> Lesson:
    """The edge model, from the examples of each solution of the selection, in its order."""
    layouts = [example.layout_key for example in examples]
    lesson, _ = _begin(EDGES, selection, layouts, fold_count)
    lesson.features, lesson.model = list(EDGE_FEATURES), edges.train_edge_model(examples, trees)
    if len(set(layouts)) < FEWEST_INSTANCES:
        return lesson
    recalls = edges.validate_edge_model(examples, fold_count, trees)
    for (measure, ranker), values in recalls.items():
        lesson.claim(measure, ranker, statistics.mean(values), "share")
    for measure in edges.RECALL_DEPTHS:
        against = "distance-rank"
        gain = statistics.paired_difference(recalls[measure, "xgboost"], recalls[measure, against])
        lesson.claim(f"{measure}_difference", "xgboost", gain, "share", against=against)

    rows, places, random = [], [], np.random.RandomState(0)
    for number, example in enumerate(examples[:_EXPLAINED_EDGE_INSTANCES]):
        for edge in random.permutation(len(example.tails))[:_EXPLAINED_EDGES_EACH]:
            rows.append(example.features[edge])
            ends = f"{example.tails[edge]}-{example.heads[edge]}"
            places.append({"example": number, "edge": ends})
    _explain(lesson, np.array(rows), places)
    return lesson


def _begin(
    name: str, selection: Selection, layouts: list[str], fold_count: int
) -> tuple[Lesson, np.ndarray]:
    """List the examples, and account for every instance and solution."""
    lesson, instances = Lesson(name), selection.column("instance_key")
    folds = grouped_folds(layouts, fold_count)
    listed = selection.examples.select(
        ["instance_key", "run_key", "label", "is_good", "gap_percent"]
    )
    for number, (row, fold) in enumerate(zip(listed.to_pylist(), folds.tolist(), strict=True)):
        lesson.examples.append(row | {"training_set": name, "example": number, "fold": fold})

    kept = len(set(instances))
    wanted = kept + sum(selection.dropped.values())
    counts = [
        ("training_instances", {"kept": kept}, "instances"),
        ("training_dropped", selection.dropped, "instances"),
        ("training_duplicates", {"solutions": selection.duplicates}, "runs"),
        ("good_examples", _by_label(lesson.examples, is_good=True), "solutions"),
        ("worse_examples", _by_label(lesson.examples, is_good=False), "solutions"),
    ]
    for finding, totals, unit in counts:
        for subject, total in totals.items():
            lesson.claim(finding, subject, Estimate(float(total), count=wanted), unit)
    return lesson, folds


def _by_label(examples: Iterable[Row], is_good: bool) -> dict[str, int]:
    labels = Counter(row["label"] for row in examples if row["is_good"] == is_good)
    return dict(sorted(labels.items()))


def _claim_accuracies(
    lesson: Lesson,
    instances: np.ndarray,
    is_good: quality.Flags,
    margins: dict[str, Floats],
    published: float | None,
) -> None:
    right = {}
    for model, scores in margins.items():
        right[model] = statistics.instance_means(instances, (scores > 0) == is_good)
        beside = published if model == "linear-svm" else None
        lesson.claim("accuracy", model, statistics.share(right[model]), "share", published=beside)
        in_pairs = statistics.share(quality.pair_accuracies(instances, is_good, scores))
        lesson.claim("pair_accuracy", model, in_pairs, "share")
    for model, other in [
        ("xgboost", "majority"),
        ("linear-svm", "majority"),
        ("xgboost", "linear-svm"),
    ]:
        gain = statistics.paired_difference(right[model], right[other])
        lesson.claim("accuracy_difference", model, gain, "share", against=other)


def _claim_contrasts(lesson: Lesson, selection: Selection, rows: Floats) -> None:
    """Each solution metric in worse solutions over that in good ones of the same instances."""
    instances, is_good = selection.column("instance_key"), selection.column("is_good")
    for feature, values in zip(lesson.features, rows.T, strict=True):
        if selection.is_of_instance(feature):
            continue
        sides = [side & np.isfinite(values) for side in (~is_good, is_good)]
        both = np.isin(instances, np.intersect1d(*(instances[side] for side in sides)))
        means = [statistics.instance_means(instances[s & both], values[s & both]) for s in sides]
        lesson.claim("worse_to_good_ratio", feature, statistics.ratio_of_means(*means), "ratio")


def _explain(lesson: Lesson, rows: Floats, places: list[Row]) -> None:
    assert lesson.model is not None
    table = boosting.shap_values(lesson.model, rows)
    for place, row, (*contributions, base) in zip(places, rows, table.tolist(), strict=True):
        shared = place | {"training_set": lesson.name, "base_value": base}
        for feature, value, added in zip(
            lesson.features, _with_nulls(row), contributions, strict=True
        ):
            own = {"feature": feature, "feature_value": value, "shap_value": added}
            lesson.shap_values.append(shared | own)
    instances = [lesson.examples[place["example"]]["instance_key"] for place in places]
    for feature, sizes in zip(lesson.features, np.abs(table[:, :-1]).T, strict=True):
        importance = statistics.mean(statistics.instance_means(instances, sizes))
        lesson.claim("feature_importance", feature, importance, "log-odds")


def _with_nulls(row: Floats) -> Iterator[float | None]:
    return (None if np.isnan(value) else value for value in row.tolist())
