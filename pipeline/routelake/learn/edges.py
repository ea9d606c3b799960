"""Learn which edges good solutions contain, and test that on instances held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, product
from pathlib import Path

import numpy as np
import xgboost
from numpy.typing import NDArray

from routelake.learn import boosting
from routelake.learn.folds import grouped_folds, splits
from routelake.measure.edge_features import (
    EDGE_FEATURES,
    Features,
    Nodes,
    candidate_edges,
    edge_features,
    surroundings_of,
)
from routelake.models.edge_model import FEATURE_REVISIONS, KIND
from routelake.problem.distances import Floats
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution

RECALL_DEPTHS = {"edge_recall": 1, "edge_recall_in_triple": 3}

_COLUMN = {name: column for column, name in enumerate(EDGE_FEATURES)}

# Solvers also ask about edges longer than any candidate, which must not look likelier.
_NEVER_RAISES_ODDS = {"inner_length", "outer_length", "inner_rank", "outer_rank", "rank_sum"}
_SETTINGS = {
    "max_depth": 6,
    "learning_rate": 0.2,
    "min_child_weight": 5,
    "max_bin": 64,
    "monotone_constraints": tuple(-(name in _NEVER_RAISES_ODDS) for name in EDGE_FEATURES),
}

# Most candidates are far apart and unused. One in so many of them stands for the rest.
_FAR_RANK_SUM = 12
_FAR_STRIDE = 5


@dataclass(frozen=True)
class EdgeExamples:
    """An instance's candidate edges, and which of them its good solution uses.

    `edge_count` is the number of distinct edges in that solution, candidates or not.
    """

    layout_key: str
    tails: Nodes
    heads: Nodes
    features: Features
    is_used: NDArray[np.bool_]
    edge_count: int


def edge_examples(instance: Instance, good: Solution) -> EdgeExamples:
    """Label each customer's edges to the depot and to its nearest neighbours."""
    around, walk = surroundings_of(instance), good.walk().astype(np.int64)
    tails, heads = candidate_edges(around)
    node_count = np.int64(len(instance.demands))
    used = np.unique(np.minimum(walk[:-1], walk[1:]) * node_count + np.maximum(walk[:-1], walk[1:]))
    features = edge_features(instance, tails, heads, around)
    is_used = np.isin(tails * node_count + heads, used)
    return EdgeExamples(instance.layout_key, tails, heads, features, is_used, len(used))


def train_edge_model(examples: Sequence[EdgeExamples], trees: int = 100) -> xgboost.Booster:
    """Fit the model to all the examples."""
    rows, labels, weights = map(np.concatenate, zip(*map(_thinned, examples), strict=True))
    return boosting.fit(rows, labels, trees, weights, **_SETTINGS)


def save_edge_model(booster: xgboost.Booster, path: Path) -> None:
    """Store the model for `EdgeModel.load`."""
    boosting.save(booster, KIND, FEATURE_REVISIONS, path)


def _thinned(examples: EdgeExamples) -> tuple[Features, NDArray[np.bool_], Floats]:
    is_far = (examples.features[:, _COLUMN["rank_sum"]] >= _FAR_RANK_SUM) & ~examples.is_used
    is_kept = ~is_far | (np.cumsum(is_far) % _FAR_STRIDE == 0)
    weights = np.where(is_far, float(_FAR_STRIDE), 1.0)
    return examples.features[is_kept], examples.is_used[is_kept], weights[is_kept]


def validate_edge_model(
    examples: Sequence[EdgeExamples], fold_count: int, trees: int
) -> dict[tuple[str, str], Floats]:
    """Each instance's recall when held out, by measure and ranker: `xgboost` or `distance-rank`.

    Recall is the share of the good solution's edges among the best-ranked candidates, of which
    `RECALL_DEPTHS` says how many count per edge of the solution.
    """
    rankers = ("xgboost", "distance-rank")
    recalls = {key: np.empty(len(examples)) for key in product(RECALL_DEPTHS, rankers)}
    for training, held_out in splits(grouped_folds([e.layout_key for e in examples], fold_count)):
        booster = train_edge_model(list(compress(examples, training)), trees)
        for index in np.flatnonzero(held_out).tolist():
            example = examples[index]
            by_model = np.argsort(-boosting.predict(booster, example.features), kind="stable")
            for ranker, order in zip(rankers, (by_model, _by_rank(example.features)), strict=True):
                for measure, depth in RECALL_DEPTHS.items():
                    found = example.is_used[order[: depth * example.edge_count]].sum()
                    recalls[measure, ranker][index] = found / example.edge_count
    return recalls


def _by_rank(features: Features) -> NDArray[np.intp]:
    """Edges by the mean rank of each end among the other's neighbours, and then by length."""
    ranks = np.nanmean(features[:, [_COLUMN["inner_rank"], _COLUMN["outer_rank"]]], axis=1)
    return np.lexsort([features[:, _COLUMN["outer_length"]], ranks])
