"""The built-in learning studies, shrunk, with their findings worked out again from the lake."""

import numpy as np
import pytest
import yaml
from scipy.special import expit

import routelake
from routelake.measure.registry import INSTANCE_FEATURES, SOLUTION_METRICS
from routelake.models import forest
from routelake.models.edge_model import EdgeModel
from routelake.models.stored import read_model
from routelake.problem.errors import InputError
from routelake.study.locator import find_study
from routelake.study.stored_models import edge_model_path

OWN_METRICS = """
def emptiest(instance, solution):
    return min(instance.demands[list(route)].sum() for route in solution.routes)

def length_per_customer(instance, solution):
    walk = solution.walk()
    return instance.lengths(walk[:-1], walk[1:]).sum() / instance.customer_count
"""
OWN_SQL = "select run_key, is_best as is_good from candidates where is_best or gap_percent > 2"


def shrunk(name, groups):
    """A built-in study with fewer instances and trees, and short iteration budgets."""
    study = yaml.safe_load(find_study(name).read_text(encoding="utf-8"))
    for group, changes in groups.items():
        study["instances"][group] |= changes
    for arm in study["experiments"]["training"]["solvers"]:
        if isinstance(arm, dict) and arm["name"] == "routelake":
            arm["budget"] = {"iterations": 20_000}
    study["experiments"]["guidance"]["budget"] = {"iterations": 3000}
    study["learning"] |= {"edges": {"trees": 30}, "folds": 3}
    return study


def run(study, folder):
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    result = routelake.run(folder / "study.yaml", lake=folder / "lake")
    assert result.report.is_file()
    return folder / "lake"


def rows(lake, query):
    return [tuple(row.values()) for row in routelake.sql(query, lake=lake).to_pylist()]


def found(lake, name, scope):
    query = f"select subject, value from findings where name = '{name}' and scope = '{scope}'"
    return dict(rows(lake, query))


def small_quickstart():
    sizes = {"class-6": {"count": 30}, "varied": {"count": 10}, "unseen": {"count": 3}}
    study = shrunk("quickstart", sizes)
    study["experiments"]["reference"]["budget"] = {"iterations": 100_000}
    return study


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder, study = tmp_path_factory.mktemp("quickstart"), small_quickstart()
    (folder / "mine.py").write_text(OWN_METRICS)
    (folder / "mine.sql").write_text(OWN_SQL)
    study["metrics"] = {"emptiest": "mine:emptiest", "disguised": "mine:length_per_customer"}
    study["learning"]["training_sets"] |= {"mine": {"sql": "mine.sql"}, "empty": {"gap": [90, 99]}}
    study["learning"]["training_sets"]["class-6-gls"]["features"] = [
        *SOLUTION_METRICS,
        *INSTANCE_FEATURES,
    ]
    return run(study, folder)


def test_pairs_are_balanced_in_the_band_and_in_one_fold(lake):
    pairs = rows(
        lake,
        """select count(*), countif(is_good), count(distinct fold), count(distinct route_count),
            100 * (max(cost) filter (not is_good) / max(cost) filter (is_good) - 1)
        from training_sets join runs using (run_key, instance_key)
        where training_set = 'all-solvers' group by instance_key""",
    )
    assert {pair[:4] for pair in pairs} == {(2, 1, 1, 1)}
    assert all(1 <= pair[4] <= 8 for pair in pairs)
    assert found(lake, "training_instances", "all-solvers") == {"kept": len(pairs)}
    assert sum(found(lake, "training_dropped", "all-solvers").values()) == 40 - len(pairs) < 15
    assert {"ortools", "cw64-ps", "gls-0"} <= found(lake, "worse_examples", "all-solvers").keys()


@pytest.mark.parametrize("name", ["all-solvers", "mine"])
def test_accuracy_is_that_of_the_held_out_probabilities(lake, name):
    [(expected,)] = rows(
        lake,
        f"""select avg(hits) from (
            select avg(((probability > 0.5) = is_good)::int) as hits from training_sets
            where training_set = '{name}' group by instance_key)""",
    )
    assert found(lake, "accuracy", name)["xgboost"] == pytest.approx(expected)


def test_good_solutions_have_narrower_routes_and_a_model_sees_it(lake):
    assert found(lake, "worse_to_good_ratio", "all-solvers")["S7"] > 1.03
    assert found(lake, "accuracy", "all-solvers")["majority"] == 0.5
    assert found(lake, "pair_accuracy", "all-solvers")["linear-svm"] > 0.75
    published = rows(lake, "select scope, subject, published from findings where published > 0")
    assert published == [("class-6-gls", "linear-svm", 0.82)]


def test_an_own_metric_is_a_feature_unless_it_is_the_cost(lake):
    features = found(lake, "feature_importance", "mine").keys()
    assert features == {*SOLUTION_METRICS, "emptiest", *INSTANCE_FEATURES}
    assert found(lake, "excluded_features", "mine") == {"disguised": 1}


def test_an_empty_training_set_is_counted_and_claims_no_accuracy(lake):
    assert found(lake, "training_dropped", "empty")["no worse solution in the gap band"] == 40
    assert not found(lake, "accuracy", "empty")


def test_shap_values_add_up_to_the_stored_models_predictions(lake):
    revisions = {name: m.revision for name, m in (SOLUTION_METRICS | INSTANCE_FEATURES).items()}
    path = edge_model_path(lake).parent / "quality-models" / "class-6-gls.json"
    model = read_model(path, "quality", revisions)
    explained = rows(
        lake,
        f"""select sum(shap_value) + any_value(base_value), any_value([{", ".join(model.features)}])
        from shap_values join training_sets using (training_set, example)
        join solution_metrics using (run_key, instance_key)
        join instance_features using (instance_key)
        where training_set = 'class-6-gls' group by example""",
    )
    margins, features = map(np.array, zip(*explained, strict=True))
    np.testing.assert_allclose(forest.probabilities(model.forest, features), expit(margins), 1e-4)


def test_the_edge_model_beats_distance_and_guides_the_search(lake, cross):
    recall = found(lake, "edge_recall", "edges")
    assert recall["xgboost"] > recall["distance-rank"] + 0.05 > 0.5
    side, diagonal = EdgeModel.load(edge_model_path(lake)).probabilities(cross, 1, [2, 3])
    assert side > diagonal
    gaps = "select subject, value from findings where name = 'mean_gap' and scope = 'all'"
    gap_of = dict(rows(lake, f"{gaps} and experiment = 'guidance'"))
    assert gap_of.keys() == {"gls", "kgls", "gls-learned", "gls-shuffled"}
    assert all(0 <= gap < 3 for gap in gap_of.values())


def test_guidance_may_not_be_tested_on_a_training_instance(tmp_path):
    study = small_quickstart()
    study["instances"]["unseen"] = study["instances"]["varied"] | {"count": 1}
    with pytest.raises(InputError, match="the model is trained on uchoa100"):
        run(study, tmp_path)
    with pytest.raises(InputError, match="has no edge model"):
        edge_model_path(tmp_path / "lake")


def test_cvrplib_learns_from_published_optima(public_data, tmp_path):
    groups = {
        "XML100": {"names": "XML100_1??3_*", "per_family": 1},
        "A": {"count": 2},
        "X": {"count": 1},
    }
    lake = run(shrunk("cvrplib", groups), tmp_path)
    good = """select count(*), max(results.gap_percent), min(reference_kind)
        from training_sets join results using (run_key) where training_set = 'edges'"""
    assert rows(lake, good) == [(21, 0, "proven optimum")]
    recall = found(lake, "edge_recall", "edges")
    assert recall["xgboost"] > recall["distance-rank"] + 0.03 > 0.5
    gaps = rows(lake, "select gap_percent from results where experiment = 'guidance'")
    assert len(gaps) == 12
    assert all(0 <= gap < 6 for (gap,) in gaps)
