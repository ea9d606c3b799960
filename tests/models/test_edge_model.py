import json
import subprocess
import sys

import numpy as np
import pytest
import xgboost

from learn.sweeps import swept
from routelake.learn import boosting
from routelake.learn.edges import edge_examples, save_edge_model, train_edge_model
from routelake.measure.edge_features import EDGE_FEATURES, edge_features
from routelake.models import edge_model, forest
from routelake.models.edge_model import EdgeModel
from routelake.problem.errors import InputError


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "edges.json"
    save_edge_model(train_edge_model([edge_examples(*swept(i)) for i in range(8)], 10), path)
    return path


def test_xgboost_reads_the_file_and_agrees_on_all_pairs(stored, monkeypatch):
    monkeypatch.setattr(edge_model, "_EDGES_AT_ONCE", 97)
    instance, _ = swept(99)
    nodes = np.arange(instance.customer_count + 1)
    chances = EdgeModel.load(stored).probabilities(instance, nodes[:, None], nodes)
    rows = edge_features(instance, nodes[:, None], nodes)
    data = xgboost.DMatrix(rows, feature_names=list(EDGE_FEATURES))
    expected = xgboost.Booster(model_file=stored).predict(data)
    np.testing.assert_allclose(chances.ravel(), expected, atol=1e-6)
    np.testing.assert_array_equal(chances, chances.T)


def test_warming_up_without_a_model_compiles_what_a_model_needs(stored, cross):
    EdgeModel.warm_up()
    EdgeModel.load(stored).probabilities(cross, 0, [1, 2])
    assert len(forest._margins.signatures) == 1


def test_prediction_imports_no_training_library(stored):
    code = (
        "import sys; from routelake.models.edge_model import EdgeModel;"
        "EdgeModel.load(sys.argv[1]).warm_up(); print({'xgboost', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, stored], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 0}, "has format 0, not 1; train it again"),
        ({"kind": "quality"}, "of kind 'quality', not 'edge'"),
        ({"features": {"saving": "0"}}, "feature saving has changed since; train it again"),
        ({"features": {"saving": "1"}}, "label does not match"),
    ],
)
def test_an_outdated_or_mislabelled_model_is_refused(stored, tmp_path, change, cause):
    content = json.loads(stored.read_text())
    attributes = content["learner"]["attributes"]
    attributes["routelake"] = json.dumps(json.loads(attributes["routelake"]) | change)
    (tmp_path / "old.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=rf"old\.json: .*{cause}"):
        EdgeModel.load(tmp_path / "old.json")


def test_a_foreign_cut_or_missing_file_is_refused(stored, tmp_path):
    foreign = boosting.fit(np.eye(2), [0, 1], 1)
    path = tmp_path / "model.json"
    with pytest.raises(InputError, match="cannot read the model"):
        EdgeModel.load(path)
    cut = stored.read_bytes()[:999]
    for content in (foreign.save_raw("json"), foreign.save_raw("ubj"), cut, b"", b"[]"):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not a model that routelake trained"):
            EdgeModel.load(path)
