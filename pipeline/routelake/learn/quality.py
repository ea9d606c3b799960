"""Learn to tell a good solution from a worse one, and test that on instances held out."""

import numpy as np
import xgboost
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from routelake.learn import boosting
from routelake.learn.folds import splits
from routelake.learn.statistics import instance_means
from routelake.problem.distances import Floats

Flags = NDArray[np.bool_]

KIND = "quality"

_FEWEST_TO_CORRELATE = 8

# Training sets have hundreds of rows, on which deep trees only memorise instances.
_TREES = 300
_SETTINGS = {"max_depth": 3, "learning_rate": 0.05, "subsample": 0.7, "max_bin": 64, "seed": 0}


def train_quality_model(rows: Floats, is_good: Flags) -> xgboost.Booster:
    """Fit the model to all the rows. NaN means missing."""
    return boosting.fit(rows, is_good, _TREES, **_SETTINGS)


def held_out_margins(rows: Floats, is_good: Flags, folds: NDArray[np.int64]) -> dict[str, Floats]:
    """Each model's score for each row, from the other folds alone. Above 0 means good."""
    margins = {name: np.empty(len(rows)) for name in _MODELS}
    for training, held_out in splits(folds):
        for name, model in _MODELS.items():
            margins[name][held_out] = model(rows[training], is_good[training], rows[held_out])
    return margins


def can_validate(is_good: Flags, folds: NDArray[np.int64]) -> bool:
    """Whether every fold leaves both good and worse solutions to learn from."""
    return all(len(set(is_good[training])) == 2 for training, _ in splits(folds))


def pair_accuracies(instances: NDArray, is_good: Flags, margins: Floats) -> Floats:
    """For each instance with both kinds, how often its good solutions outscore its worse ones.

    A tie counts as half. This is an easier task than judging one solution alone.
    """
    order = np.argsort(instances, kind="stable")
    shares = []
    for rows in np.split(order, np.unique(instances[order], return_index=True)[1][1:]):
        good, worse = margins[rows][is_good[rows]], margins[rows][~is_good[rows]]
        if len(good) and len(worse):
            shares.append((np.sign(good[:, None] - worse).mean() + 1) / 2)
    return np.array(shares)


def restates_cost(instances: NDArray, values: Floats, costs: Floats) -> bool:
    """Whether a metric is the cost in another unit, even a unit that depends on the instance."""
    is_usable = np.isfinite(values) & (values != 0) & (costs > 0)
    instances, values, costs = instances[is_usable], values[is_usable], costs[is_usable]
    keys, groups = np.unique(instances, return_inverse=True)
    logs = np.log(np.abs([values, costs]))
    changes = [side - instance_means(instances, side)[groups] for side in logs]
    has_contrasts = len(values) - len(keys) >= _FEWEST_TO_CORRELATE
    is_alike_within = has_contrasts and _correlation(*changes) > 0.99
    return is_alike_within or (
        len(values) >= _FEWEST_TO_CORRELATE and _correlation(values, costs) > 1 - 1e-9
    )


def _correlation(first: Floats, second: Floats) -> float:
    is_varied = np.ptp(first) > 1e-12 and np.ptp(second) > 1e-12
    return abs(float(np.corrcoef(first, second)[0, 1])) if is_varied else 0.0


def _boosted(rows: Floats, is_good: Flags, unseen: Floats) -> Floats:
    return boosting.predict(train_quality_model(rows, is_good), unseen, as_log_odds=True)


def _linear_svm(rows: Floats, is_good: Flags, unseen: Floats) -> Floats:
    steps = SimpleImputer(keep_empty_features=True), StandardScaler(), LinearSVC(dual=False)
    return make_pipeline(*steps).fit(rows, is_good).decision_function(unseen)


def _majority(rows: Floats, is_good: Flags, unseen: Floats) -> Floats:
    return np.full(len(unseen), is_good.mean() - 0.5)


_MODELS = {"xgboost": _boosted, "linear-svm": _linear_svm, "majority": _majority}
