"""XGBoost's boosted trees as flat arrays, predicted without importing XGBoost."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from routelake.problem.distances import Floats
from routelake.search.compiler import kernel

_BLOCK = 64


class Forest(NamedTuple):
    """The nodes of all trees of a two-class model, side by side.

    A row moves from a node to `children[node, 1]` if its feature is at least the threshold, to
    `children[node, 2]` if it is missing, and else to `children[node, 0]`. A leaf is its own child,
    so `depths[tree]` steps take every row to a leaf without a test. As in XGBoost's files, a leaf
    keeps its log-odds in place of a threshold.
    """

    roots: NDArray[np.uint32]
    depths: NDArray[np.uint32]
    features: NDArray[np.uint32]
    thresholds: NDArray[np.float32]
    children: NDArray[np.uint32]
    base_margin: float
    feature_count: int


def flatten(learner: Mapping[str, Any]) -> Forest:
    """Read the `learner` of XGBoost's JSON. Kernels check no bounds, so this checks every link."""
    booster, settings = learner["gradient_booster"], learner["learner_model_param"]
    if (learner["objective"]["name"], booster["name"]) != ("binary:logistic", "gbtree"):
        raise ValueError("it is not a two-class model of boosted trees")
    feature_count, base = int(settings["num_feature"]), float(settings["base_score"].strip("[]"))
    trees = [_tree_arrays(tree, feature_count) for tree in booster["model"]["trees"]]
    features, thresholds, children, depths = zip(*trees, strict=True)
    roots = np.cumsum([0, *map(len, features)])[:-1]
    linked = [links + root for links, root in zip(children, roots, strict=True)]
    return Forest(
        roots=roots.astype(np.uint32),
        depths=np.array(depths, np.uint32),
        features=np.concatenate(features).astype(np.uint32),
        thresholds=np.concatenate(thresholds),
        children=np.concatenate(linked).astype(np.uint32),
        base_margin=math.log(base / (1 - base)),
        feature_count=feature_count,
    )


def treeless(feature_count: int) -> Forest:
    """A forest that gives even odds, and has the types of any other."""
    none, no_links = np.empty(0, np.uint32), np.empty((0, 3), np.uint32)
    return Forest(none, none, none, np.empty(0, np.float32), no_links, 0.0, feature_count)


def probabilities(forest: Forest, rows: NDArray[np.floating]) -> Floats:
    """The probability of the positive class for each row of features. NaN means missing."""
    if rows.ndim != 2 or rows.shape[1] != forest.feature_count:
        raise ValueError(f"expected rows of {forest.feature_count} features, not {rows.shape}")
    margins = _margins(forest, np.require(rows, np.float32, ["C", "W"]))
    return 1 / (1 + np.exp(-margins))


def _tree_arrays(tree: Mapping[str, Any], feature_count: int) -> tuple[Any, Any, Any, int]:
    left, right, features, missing_goes_left = np.array(
        [tree[key] for key in ("left_children", "right_children", "split_indices", "default_left")],
        np.int64,
    )
    thresholds = np.array(tree["split_conditions"], np.float32)
    nodes, is_leaf = np.arange(len(left)), left == -1
    children = np.column_stack([left, right, np.where(missing_goes_left, left, right)])
    children[is_leaf], features[is_leaf] = nodes[is_leaf, None], 0
    leads_down = (children > nodes[:, None]) & (children < len(nodes))
    is_sound = leads_down[~is_leaf].all() and 0 <= features.min() <= features.max() < feature_count
    if not is_sound or thresholds.shape != nodes.shape or any(tree["split_type"]):
        raise ValueError("a tree is damaged")
    depth, level = 0, nodes[:1]
    while not is_leaf[level].all():
        depth, level = depth + 1, np.unique(children[level])
    return features, thresholds, children, depth


@kernel
def _margins(forest: Forest, rows: NDArray[np.float32]) -> Floats:
    margins, places = np.empty(len(rows)), np.empty(_BLOCK, np.uint32)
    margins[:] = forest.base_margin
    # A block of rows descends level by level, so the processor overlaps their memory reads.
    for first in range(0, len(rows), _BLOCK):
        block = rows[first : first + _BLOCK]
        for tree in range(len(forest.roots)):
            places[:] = forest.roots[tree]
            for _ in range(forest.depths[tree]):
                for row in range(len(block)):
                    node = places[row]
                    value = block[row, forest.features[node]]
                    branch = (value >= forest.thresholds[node]) + 2 * math.isnan(value)
                    places[row] = forest.children[node, np.uint32(branch)]
            for row in range(len(block)):
                margins[first + row] += forest.thresholds[places[row]]
    return margins
