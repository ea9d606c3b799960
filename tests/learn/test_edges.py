import json

import numpy as np
import pytest

from learn.sweeps import swept
from routelake.learn.edges import edge_examples, train_edge_model, validate_edge_model
from routelake.problem.solution import Solution


@pytest.fixture(scope="module")
def examples():
    return [edge_examples(*swept(index)) for index in range(24)]


def test_labels_are_the_edges_of_the_solution(cross):
    found = edge_examples(cross, Solution.of([[3, 2, 1], [4]]))
    used = np.column_stack([found.tails, found.heads])[found.is_used]
    assert used.tolist() == [[0, 1], [0, 3], [0, 4], [1, 2], [2, 3]]
    assert found.edge_count == 5


def test_the_model_learns_a_pattern_that_distance_does_not_show(examples):
    recalls = validate_edge_model(examples, 3, 30)
    assert recalls["edge_recall", "xgboost"].mean() > 0.5
    assert recalls["edge_recall", "distance-rank"].mean() < 0.4


def test_thinning_the_far_edges_keeps_the_share_of_used_ones(examples):
    settings = json.loads(train_edge_model(examples, 1).save_config())
    prior = float(settings["learner"]["learner_model_param"]["base_score"].strip("[]"))
    assert prior == pytest.approx(np.concatenate([e.is_used for e in examples]).mean(), rel=0.01)
