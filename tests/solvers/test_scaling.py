from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from routelake.problem.distances import Convention
from routelake.solvers.scaling import CEILING, whole_lengths, whole_loads
from solver_cases import scattered, with_matrix

PLAIN = scattered(12)


def test_whole_numbers_are_left_alone():
    loads, lengths = whole_loads(PLAIN), whole_lengths(replace(PLAIN, route_length_limit=400.0))
    assert (loads.scale, loads.capacity, lengths.scale, lengths.limit) == (1, 30, 1, 400)
    assert np.array_equal(loads.demands, PLAIN.demands)
    assert np.array_equal(lengths.costs, PLAIN.full_matrix())


@pytest.mark.parametrize("unit", [0.1, 0.01, 1e-6])
def test_another_decimal_unit_gives_the_same_loads(unit):
    loads = whole_loads(replace(PLAIN, demands=PLAIN.demands * unit, capacity=30 * unit))
    assert (loads.demands.tolist(), loads.capacity) == (PLAIN.demands.tolist(), 30)


def test_tenths_of_a_length_are_scaled_by_ten():
    assert whole_lengths(replace(PLAIN, distances=Convention.TRUNC1)).scale == 10


@given(st.lists(st.floats(1e-3, 1), min_size=2, max_size=6), st.integers(-9, 15))
def test_loads_that_fit_in_whole_numbers_fit_in_the_users(shares, power):
    demands, capacity = np.array([0, *shares]) * 10.0**power, 10.0**power
    loads = whole_loads(scattered(len(shares), demands=demands, capacity=capacity))
    assert loads.demands.max() <= loads.capacity < 2**31
    for count in range(2, len(demands) + 1):
        load = sum(map(Fraction, demands[:count]))
        if loads.demands[:count].sum() <= loads.capacity:
            assert load <= capacity * (1 + 1e-12)
        else:
            assert load > capacity * (1 - 1e-5)


@given(st.integers(0, 99), st.integers(-6, 9))
def test_durations_are_never_too_short_and_costs_keep_their_digits(seed, power):
    instance = scattered(8, seed, distances=Convention.EXACT, route_length_limit=333.3 * 10**power)
    service = np.array([0] + [10**power / 3] * 8)
    instance = replace(instance, coordinates=instance.coordinates * 10.0**power)
    lengths, true = whole_lengths(replace(instance, service_times=service)), instance.full_matrix()
    needed = (true + service[:, None]) * (1 - np.eye(9))
    assert np.all(lengths.durations / lengths.scale >= needed * (1 - 1e-13))
    assert lengths.limit / lengths.scale <= instance.route_length_limit * (1 + 1e-13)
    assert lengths.costs / lengths.scale == pytest.approx(true, rel=1e-3)


def test_a_sentinel_neither_overflows_nor_blurs_the_other_lengths():
    matrix = PLAIN.full_matrix() / 7
    matrix[1, 2] = np.iinfo(np.int64).max
    lengths = whole_lengths(with_matrix(PLAIN, matrix))
    assert lengths.costs[1, 2] == CEILING
    assert lengths.costs[0] / lengths.scale == pytest.approx(matrix[0], rel=1e-5)
