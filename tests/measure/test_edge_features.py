import math
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from measure import naive_metrics as naive
from routelake.measure.edge_features import (
    EDGE_FEATURES,
    candidate_edges,
    edge_features,
    surroundings_of,
)
from routelake.problem.distances import Convention


def scattered(seed, customers):
    """No two lengths are equal, so that neighbour lists are unique."""
    instance, _ = naive.random_case(seed, customers, 1, distances=Convention.EXACT)
    return replace(instance, coordinates=np.random.default_rng(seed).random((customers + 1, 2)))


def all_pairs(instance):
    return np.triu_indices(instance.customer_count + 1, 1)


def naive_features(instance, a, b):
    d, nodes = instance.full_matrix(), range(instance.customer_count + 1)
    i, o = sorted((a, b), key=lambda node: d[0, node])
    near = {v: sorted(set(nodes) - {0, v}, key=lambda k: d[v, k])[:20] for v in (i, o)}
    spacing = {v: fmean(d[v, near[v][:5]]) for v in near}
    rank = {v: sum(d[v, near[v]] < d[i, o]) for v in near}
    exposure = {v: fmean(d[0, near[v][:10]] < d[0, v]) for v in near}
    shared = [k for k in near[o] if i == 0 or k in near[i]]
    between = [d[i, k] + d[k, o] for k in shared if max(d[i, k], d[k, o]) < d[i, o]]
    loads, radial = instance.demands / instance.capacity, d[0, o] - d[0, i]
    route_size = instance.customer_count / max(1, sum(loads))
    of_customers = {
        "inner_length": d[i, o] / spacing[i],
        "inner_rank": rank[i],
        "rank_sum": rank[i] + rank[o],
        "radial_share": radial / d[i, o],
        "sideways": math.sqrt(d[i, o] ** 2 - radial**2) / fmean(spacing.values()),
        "saving": (d[0, i] + d[0, o] - d[i, o]) / (2 * d[0, o]),
        "inner_exposure": exposure[i],
        "inner_demand": loads[i],
    }
    features = (of_customers if i else {}) | {
        "is_depot_edge": i == 0,
        "outer_length": d[i, o] / spacing[o],
        "outer_rank": rank[o],
        "customers_between": len(between),
        "detour": min(between, default=math.nan) / d[i, o] - 1,
        "remoteness": d[0, o] / fmean(d[0, 1:]),
        "loads_nearer": sum(loads[d[0] < d[0, o]]),
        "outer_exposure": exposure[o],
        "outer_demand": loads[o],
        "joint_demand": (loads[i] + loads[o]) * route_size / 2,
        "route_size": route_size,
    }
    return [features.get(name, math.nan) for name in EDGE_FEATURES]


@pytest.mark.parametrize("customers", [2, 7, 30])
def test_features_equal_naive_ones(customers):
    instance = scattered(customers, customers)
    tails, heads = all_pairs(instance)
    expected = [naive_features(instance, *pair) for pair in zip(tails, heads, strict=True)]
    np.testing.assert_allclose(edge_features(instance, tails, heads), expected, 1e-5, 1e-6)


@given(st.integers(0, 999), st.integers(1, 30), st.sampled_from([1, 3, 1000]))
def test_features_are_symmetric_and_never_infinite_even_with_shared_points(seed, customers, side):
    instance, _ = naive.random_case(seed, customers, 1, side)
    tails, heads = all_pairs(instance)
    forward = edge_features(instance, tails, heads)
    np.testing.assert_array_equal(forward, edge_features(instance, heads, tails))
    assert not np.isinf(forward).any()


def test_units_rotation_and_a_matrix_in_place_of_coordinates_change_nothing():
    instance = scattered(0, 40)
    turned = instance.coordinates @ [[600, 800], [-800, 600]] + 5
    scaled = replace(instance, coordinates=turned, demands=instance.demands * 9, capacity=360)
    bare = replace(
        instance, coordinates=None, matrix=instance.full_matrix(), distances=Convention.EXPLICIT
    )
    expected = edge_features(instance, *all_pairs(instance))
    for variant in (scaled, bare):
        np.testing.assert_allclose(
            edge_features(variant, *all_pairs(variant)), expected, 1e-5, 1e-6
        )


def test_candidates_of_a_small_instance_are_all_its_edges_once(cross):
    np.testing.assert_array_equal(candidate_edges(surroundings_of(cross)), all_pairs(cross))


@pytest.mark.parametrize("node", [-1, 5])
def test_a_node_that_does_not_exist_is_refused(cross, node):
    with pytest.raises(IndexError):
        edge_features(cross, 1, node)
