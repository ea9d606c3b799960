import numpy as np
import pytest

from routelake.learn import boosting, quality
from routelake.learn.folds import grouped_folds


def pairs(count, effect):
    """Two rows per instance. Column 0 is `effect` higher in the worse one, given column 1."""
    random = np.random.default_rng(0)
    instances, is_good = np.repeat(np.arange(count), 2), np.tile([True, False], count)
    scale = random.normal(size=count)[instances]
    signal = scale + effect * ~is_good + random.normal(size=2 * count)
    return instances, np.column_stack([signal, scale, np.full(2 * count, np.nan)]), is_good


def accuracies(instances, rows, is_good):
    margins = quality.held_out_margins(rows, is_good, grouped_folds(instances, 5))
    return {model: np.mean((scores > 0) == is_good) for model, scores in margins.items()}


def test_folds_keep_an_instance_together_are_even_and_ignore_the_order_of_rows():
    keys = np.random.default_rng(0).integers(0, 23, 200).astype(str)
    folds = grouped_folds(keys, 5)
    fold_of = set(zip(keys, folds, strict=True))
    assert len(fold_of) == 23
    assert sorted(np.bincount([fold for _, fold in fold_of])) == [4, 4, 5, 5, 5]
    assert grouped_folds(keys[::-1], 5).tolist() == folds[::-1].tolist()


def test_models_come_near_the_best_possible_accuracy():
    found = accuracies(*pairs(400, effect=2))
    best_possible = 0.841  # the normal distribution's share below half the effect
    assert found["linear-svm"] == pytest.approx(best_possible, abs=0.03)
    assert found["xgboost"] == pytest.approx(best_possible, abs=0.05)
    assert found["majority"] == 0.5


def test_memorising_instances_earns_nothing():
    random = np.random.default_rng(1)
    instances = np.repeat(np.arange(60), 8)
    rows, is_good = random.normal(size=(60, 3))[instances], (np.arange(60) % 2 == 0)[instances]
    assert accuracies(np.arange(len(rows)), rows, is_good)["xgboost"] > 0.95
    assert accuracies(instances, rows, is_good)["xgboost"] < 0.65


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_shap_values_equal_those_of_the_shap_package_and_add_up_to_the_prediction():
    import shap  # slow to import

    _, rows, is_good = pairs(60, effect=2)
    rows[::7, 0] = np.nan
    model = quality.train_quality_model(rows, is_good)
    table = boosting.shap_values(model, rows)
    np.testing.assert_allclose(
        table[:, :-1], shap.TreeExplainer(model).shap_values(rows), atol=1e-6
    )
    np.testing.assert_allclose(table.sum(axis=1), boosting.predict(model, rows, True), atol=1e-4)


def test_a_model_has_the_same_bytes_whatever_was_trained_before():
    _, rows, is_good = pairs(60, effect=1)
    first = quality.train_quality_model(rows, is_good).save_raw("json")
    quality.train_quality_model(rows[:31], is_good[:31])
    assert quality.train_quality_model(rows, is_good).save_raw("json") == first


def test_pair_accuracy_compares_within_an_instance():
    instances = np.array(list("abacbbdd"))
    is_good = np.array([1, 1, 0, 1, 0, 0, 1, 0], bool)
    margins = np.array([-5, 2, -6, 9, 1, 3, 4, 4.0])
    assert quality.pair_accuracies(instances, is_good, margins).tolist() == [1, 0.5, 0.5]


def test_a_cost_in_disguise_is_recognised_and_a_metric_that_only_goes_with_it_is_not():
    random = np.random.default_rng(2)
    instances, _, is_good = pairs(30, effect=0)
    sizes = random.uniform(20, 200, 30)[instances]
    costs = sizes * 100 * (1 + ~is_good * random.uniform(0.01, 0.03, 60))
    for disguise in (costs, -costs / 1000, costs / sizes, 1 / costs, costs + random.random(60)):
        assert quality.restates_cost(instances, disguise, costs)
    assert quality.restates_cost(np.arange(60), costs + 7, costs)
    for honest in (sizes, costs * random.normal(1, 0.01, 60), costs * 0, costs * np.nan):
        assert not quality.restates_cost(instances, honest, costs)


def test_one_class_in_a_single_fold_cannot_be_validated():
    folds = np.arange(10) % 5
    assert quality.can_validate(np.arange(10) < 2, folds)
    assert not quality.can_validate(folds == 0, folds)
