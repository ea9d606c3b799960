import json

import numpy as np
import pytest

from routelake.learn import boosting
from routelake.models import forest


def trained(seed, **settings):
    random = np.random.default_rng(seed)
    # Few distinct values, so that many rows lie exactly on a threshold.
    rows = (random.integers(0, 30, (700, 4)) / 7).astype(np.float32)
    labels = rows[:, 0] * rows[:, 1] + random.normal(size=len(rows)) > 5
    rows[random.random(rows.shape) < 0.15] = np.nan
    booster = boosting.fit(rows, labels, 20, **settings)
    return booster, json.loads(booster.save_raw("json"))["learner"], rows


@pytest.mark.parametrize("settings", [{"max_depth": 1}, {"max_depth": 9}, {"gamma": 1e9}])
def test_flat_trees_predict_as_xgboost_does(settings):
    booster, learner, rows = trained(1, **settings)
    predicted = forest.probabilities(forest.flatten(learner), rows)
    np.testing.assert_allclose(predicted, boosting.predict(booster, rows), atol=1e-6)


def test_rows_of_another_width_are_refused():
    _, learner, rows = trained(2)
    with pytest.raises(ValueError, match="rows of 4 features"):
        forest.probabilities(forest.flatten(learner), rows[:, :3])


@pytest.mark.parametrize(
    ("array", "value"),
    [("left_children", 0), ("right_children", 10**6), ("split_indices", 4), ("split_indices", -1)],
)
def test_a_link_that_would_leave_the_arrays_or_loop_is_refused(array, value):
    _, learner, _ = trained(3)
    learner["gradient_booster"]["model"]["trees"][5][array][0] = value
    with pytest.raises(ValueError, match="damaged"):
        forest.flatten(learner)
