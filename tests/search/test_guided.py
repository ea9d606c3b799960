"""The edge table that guided search keeps, against computing it afresh."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given

from routelake.search.badness import Badness
from routelake.search.guided import Guidance, guide, new_guided_search
from search_cases import random_start, read_routes, seeds, varied


def turn(a, b, c):
    return np.sign((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]))


def cross(a, b, c, d):
    return turn(a, b, c) * turn(a, b, d) < 0 and turn(c, d, a) * turn(c, d, b) < 0


def paper_badness(encoding, routes, penalties):
    """Equation 2 for each edge."""
    xy, widths = encoding.instance.plane, {}
    for route in filter(None, routes):
        axis = xy[[0, *route]].mean(axis=0) - xy[0]
        side = (xy - xy[0]) @ [-axis[1], axis[0]] / (np.hypot(*axis) or 1)
        for ends in pairwise([0, *route, 0]):
            widths[max(ends), min(ends)] = abs(side[ends[0]] - side[ends[1]]) * encoding.unit
    return {
        edge: (encoding.network.outward[edge] + width)
        * (1 + 0.1 * sum(cross(*xy[[*edge, *other]]) for other in widths))
        / (1 + penalties[edge])
        for edge, width in widths.items()
    }


@given(seeds)
def test_each_iteration_penalises_the_worst_edge_by_equation_2(seed):
    encoding, walk = random_start(varied(seed), seed)
    network = encoding.network
    search = new_guided_search(network, encoding.instance.plane, walk)
    badness = Badness(1.0, encoding.unit, 0.1, np.zeros((0, 0), np.float32))
    guidance = Guidance(0.0, 0.2, 3, 10**6, False)
    guide(network, search, badness, guidance, seed % 200)
    for _ in range(5):
        penalties = search.edges.penalties.copy()
        expected = paper_badness(encoding, read_routes(network, search.routes), penalties)
        guide(network, search, badness, guidance, 1)
        ((tail, head),) = np.argwhere(search.edges.penalties != penalties)
        assert expected[tail, head] == pytest.approx(max(expected.values()))
        equation_1 = network.outward[tail, head] * (1 + 0.2 * (penalties[tail, head] + 1))
        assert search.penalised[head, tail] == pytest.approx(equation_1)


def test_a_stale_search_returns_to_its_best_without_penalties():
    encoding, walk = random_start(varied(0), 0)
    search = new_guided_search(encoding.network, encoding.instance.plane, walk)
    badness = Badness(1.0, 0.0, 0.0, np.zeros((0, 0), np.float32))
    guide(encoding.network, search, badness, Guidance(0.0, 0.2, 3, 20, False), 2000)
    assert search.edges.penalties.sum() < 200
    is_penalised = search.edges.penalties + search.edges.penalties.T > 0
    assert np.array_equal(search.penalised != encoding.network.outward, is_penalised)
