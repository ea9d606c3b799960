"""Train, explain and store boosted trees. One thread, so the core count changes no result."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import xgboost
from numpy.typing import ArrayLike, NDArray

from routelake.models.stored import LABEL_ATTRIBUTE, label
from routelake.problem.distances import Floats

Rows = NDArray[np.floating]


def fit(
    rows: Rows, labels: ArrayLike, trees: int, weights: ArrayLike | None = None, **settings: Any
) -> xgboost.Booster:
    """A two-class model. `settings` are XGBoost's parameters."""
    fixed = {"objective": "binary:logistic", "tree_method": "hist", "nthread": 1}
    data = xgboost.DMatrix(rows, labels, weight=weights, nthread=1)
    return xgboost.train(settings | fixed, data, trees)


def predict(booster: xgboost.Booster, rows: Rows, as_log_odds: bool = False) -> Floats:
    """The probability of the positive class for each row."""
    return booster.predict(xgboost.DMatrix(rows, nthread=1), output_margin=as_log_odds).astype(
        float
    )


def shap_values(booster: xgboost.Booster, rows: Rows) -> Floats:
    """Each feature's exact TreeSHAP contribution to each row's log-odds; last, their base."""
    return booster.predict(xgboost.DMatrix(rows, nthread=1), pred_contribs=True).astype(float)


def save(booster: xgboost.Booster, kind: str, features: Mapping[str, str], path: Path) -> None:
    """Store a model with the revision of each of its features, in column order."""
    labelled = booster.copy()
    labelled.feature_names = list(features)
    labelled.set_attr(**{LABEL_ATTRIBUTE: label(kind, features)})
    path.write_bytes(labelled.save_raw("json"))
