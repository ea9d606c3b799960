import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from measure import naive_metrics as naive
from routelake.measure.registry import (
    SOLUTION_METRICS,
    measure_instance,
    measure_solution,
    measure_walks,
    own_metric,
)
from routelake.problem.distances import Convention
from routelake.problem.errors import InputError
from routelake.problem.solution import Solution

cases = st.builds(
    naive.random_case,
    seed=st.integers(0, 10**6),
    customers=st.integers(1, 70),
    routes=st.integers(1, 12),
    side=st.sampled_from([3, 10, 1000]),
    distances=st.sampled_from(
        [c for c in Convention if c.name not in ("EXPLICIT", "GREAT_CIRCLE")]
    ),
)


def test_metrics_of_a_solution_checked_by_hand(cross):
    root = math.sqrt(2)
    expected = [0, 14, 10, 20 * root / 3, 10 * root, math.pi / 2, 5 * root, math.pi / 4, 10, 0]
    measured = measure_solution(cross, Solution.of([[1, 2], [3, 4]]))
    assert list(measured) == [f"S{number}" for number in range(1, 11)]
    assert list(measured.values()) == pytest.approx(expected)


def test_routes_through_the_depot_cross_once_and_have_no_axis(cross):
    measured = measure_solution(cross, Solution.of([[1, 3], [2, 4]]), ["S1", "S5", "S6", "S8"])
    assert measured == {"S1": 1 / 4, "S5": 0, "S6": math.pi, "S8": 0}


@given(cases)
def test_solution_metrics_equal_naive_ones(case):
    assert measure_solution(*case) == pytest.approx(naive.solution_metrics(*case), abs=1e-9)


@given(cases)
def test_instance_features_equal_naive_ones(case):
    expected = naive.instance_features(case[0])
    assert measure_instance(case[0]) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_crossings_of_short_edges_in_a_deep_tree_equal_naive_ones(seed):
    instance, _ = naive.random_case(seed, 400, 1)
    x, y = instance.coordinates[1:].T
    strips = np.lexsort([y, x // 60]) + 1
    solution = Solution.of(strips[start::2][part] for start in (0, 1) for part in np.s_[:90, 90:])
    expected = naive.solution_metrics(instance, solution)["S1"]
    assert measure_solution(instance, solution, ["S1"])["S1"] == expected > 0


@given(cases, st.randoms(use_true_random=False))
def test_order_and_direction_of_routes_change_no_bit(case, random):
    instance, solution = case
    instance = replace(instance, coordinates=instance.coordinates / 7)
    turned = [route[:: random.choice([1, -1])] for route in solution.routes]
    random.shuffle(turned)
    assert measure_solution(instance, Solution.of(turned)) == measure_solution(instance, solution)


def test_an_asymmetric_matrix_counts_both_directions_and_has_no_shape():
    instance, solution = naive.random_case(1, 20, 4)
    matrix = np.random.default_rng(0).uniform(1, 99, (21, 21))
    drawn = replace(instance, distances=Convention.EXPLICIT, matrix=matrix)
    expected = naive.solution_metrics(drawn, solution) | naive.instance_features(drawn)
    assert measure_solution(drawn, solution) | measure_instance(drawn) == pytest.approx(expected)

    bare = replace(drawn, coordinates=None)
    expected |= dict.fromkeys(["S1", "S4", "S5", "S6", "S7", "S8", "I8"])
    assert measure_solution(bare, solution) | measure_instance(bare) == pytest.approx(expected)


def test_degrees_are_measured_in_kilometres():
    instance, solution = naive.random_case(2, 30, 4, distances=Convention.GREAT_CIRCLE)
    degrees = instance.coordinates / 1000 + [4, 60]
    instance = replace(instance, coordinates=degrees, is_geographic=True)
    expected = naive.solution_metrics(instance, solution) | naive.instance_features(instance)
    measured = measure_solution(instance, solution) | measure_instance(instance)
    assert measured == pytest.approx(expected)
    assert 10 < measured["S5"] < 125


def test_fractions_that_fill_a_vehicle_need_no_second_one(cross):
    instance = replace(cross, demands=np.array([0, 0.1, 0.2, 0, 0]), capacity=0.3)
    assert measure_instance(instance, ["I2"]) == {"I2": 1}


@pytest.mark.parametrize(
    "routes", [[], [[1, 2, 3]], [[1, 2], [2, 3, 4]], [[1, 2, 3, 4, 5]], [[-1]]]
)
def test_a_solution_that_does_not_visit_each_customer_once_is_refused(cross, routes):
    with pytest.raises(InputError, match="each customer of cross once"):
        measure_solution(cross, Solution.of(routes))


def test_an_unknown_name_is_refused(cross):
    with pytest.raises(InputError, match="unknown metric 'S1'; choose from I1"):
        measure_instance(cross, ["S1"])


def first_route_load(instance, solution):
    """The load of the first route."""
    return instance.demands[list(solution.routes[0])].sum() if len(solution.routes) > 1 else None


def test_own_metrics_stand_beside_built_in_ones_in_bulk(cross):
    metric = own_metric("load", first_route_load, "1")
    walks = [Solution.of(routes).walk() for routes in ([[1], [2, 3, 4]], [[1, 2, 3, 4]])]
    table = measure_walks(cross, walks, [metric, SOLUTION_METRICS["S10"]])
    np.testing.assert_array_equal(table, [[5, 1], [np.nan, 0]])
    assert metric.meaning == "The load of the first route."


@pytest.mark.parametrize(
    ("function", "cause"),
    [(lambda _: 1 / 0, "mine failed on cross: ZeroDivision"), (lambda _: "3", "a number or None")],
)
def test_a_faulty_own_metric_is_named(cross, function, cause):
    with pytest.raises(InputError, match=cause):
        measure_instance(cross, [own_metric("mine", function, "1")])


@pytest.mark.parametrize("distances", [Convention.ROUND, Convention.EXACT])
@pytest.mark.parametrize("customers", [300, 2100])
def test_pair_distances_of_large_instances_equal_those_of_the_matrix(customers, distances):
    instance, _ = naive.random_case(3, customers, 1, distances=distances)
    pairs = instance.full_matrix()[1:, 1:][np.triu_indices(customers, 1)]
    measured = measure_instance(instance, ["I4", "I5"])
    assert measured == pytest.approx({"I4": pairs.mean(), "I5": pairs.std()}, rel=1e-8)


def test_many_solutions_in_bulk_equal_each_alone():
    instance, _ = naive.random_case(0, 20, 1)
    solutions = [naive.random_case(seed, 20, 1 + seed % 7)[1] for seed in range(40)]
    alone = [list(measure_solution(instance, solution).values()) for solution in solutions]
    assert measure_walks(instance, [solution.walk() for solution in solutions]).tolist() == alone


def test_a_users_metric_cannot_change_the_instance(cross):
    def shift(instance, *_):
        instance.coordinates[1] += 5

    def insist(instance, *_):
        instance.coordinates.flags.writeable = True
        shift(instance)

    solution, before = Solution.of([[1, 2], [3, 4]]), cross.coordinates.copy()
    with pytest.raises(InputError, match="read-only"):
        measure_solution(cross, solution, [own_metric("shift", shift, "1")])
    measure_instance(cross, [own_metric("insist", insist, "1")])
    assert np.array_equal(cross.coordinates, before) and cross.coordinates.flags.writeable
