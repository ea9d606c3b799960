import math
from itertools import product

import numpy as np
import pytest
from scipy.spatial import KDTree

from routelake.generate import paper_classes, uchoa
from routelake.problem.errors import InputError


def test_fixed_seeds_give_fixed_instances():
    """A change here discards every run on generated instances in every lake."""
    assert [paper_classes.generate(kind, 1, 0).key[:8] for kind in (1, 8)] == [
        "427d1167",
        "cc14323f",
    ]
    assert [uchoa.generate(100, 1, index).key[:8] for index in range(4)] == [
        "069196ca",
        "9aa1917a",
        "4c096045",
        "8cd6d44f",
    ]


@pytest.mark.parametrize("kind", range(1, 9))
def test_paper_classes_follow_their_table(kind):
    instances = [paper_classes.generate(kind, 0, index) for index in range(60)]
    sizes, routes = ((20, 50), range(3, 7)) if kind <= 4 else ((70, 100), range(6, 11))
    assert {math.ceil(each.demands.sum() / each.capacity) for each in instances} == set(routes)
    assert len({each.key for each in instances}) == len({each.name for each in instances}) == 60
    for each in instances:
        assert sizes[0] <= each.customer_count <= sizes[1]
        assert each.coordinates[0].tolist() == ([500, 500] if kind in (1, 2, 5, 6) else [0, 500])
        assert set(each.demands[1:]) <= ({1} if kind % 2 else set(range(1, 11)))
        assert each.coordinates.min() >= 0 and each.coordinates.max() <= 1000


@pytest.mark.parametrize(("customers", "layout"), list(product([1, 2, 100, 3000], [1, 2, 3])))
def test_points_are_whole_distinct_and_on_the_grid(customers, layout):
    points = uchoa.generate(customers, 0, 0, layout=layout).coordinates
    assert len(np.unique(points, axis=0)) == customers + 1
    assert (points == points.round()).all() and points.min() >= 0 and points.max() <= 1000


def test_depots():
    assert uchoa.generate(9, 0, 0, depot=2).coordinates[0].tolist() == [500, 500]
    assert uchoa.generate(9, 0, 0, depot=3).coordinates[0].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("demand", "least", "most"), [(1, 1, 1), (2, 1, 10), (3, 5, 10), (4, 1, 100), (5, 50, 100)]
)
def test_uniform_demands_and_route_sizes(demand, least, most):
    instance = uchoa.generate(1000, 0, 0, demand=demand, route_size=3)
    assert (instance.demands[1:].min(), instance.demands.max()) == (least, most)
    assert 8 <= instance.capacity / instance.demands[1:].mean() <= 12.2


def test_demands_by_quadrant_and_by_few_large():
    instance = uchoa.generate(500, 0, 0, layout=1, demand=6)
    is_west, is_south = (instance.coordinates[1:] < 500).T
    assert ((instance.demands[1:] > 50) == (is_west == is_south)).all()
    demands = uchoa.generate(1000, 0, 0, demand=7, route_size=4).demands
    assert 1500 / 16 <= (demands >= 50).sum() <= 1500 / 12 + 1
    assert not ((demands > 10) & (demands < 50)).any()


def test_the_grid_grows_with_the_size():
    points = uchoa.generate(40_000, 0, 0, layout=3).coordinates
    assert (len(np.unique(points, axis=0)), points.max()) == (40_001, 2000)


def test_a_drawn_setting_gives_the_instance_that_its_name_states():
    drawn = uchoa.generate(50, 3, 7)
    digits = map(int, drawn.name.partition("_")[2][:4])
    settings = dict(zip(["depot", "layout", "demand", "route_size"], digits, strict=True))
    assert uchoa.generate(50, 3, 7, **settings).key == drawn.key


def spacing(instances):
    points = [instance.coordinates[1:] for instance in instances]
    return np.mean([KDTree(each).query(each, 2)[0][:, 1].mean() for each in points])


def test_clusters_are_as_tight_as_in_xml100(public_data):
    from routelake.formats.sources import public_set

    real = [found.instance for found in public_set("XML100", select="XML100_?2??_0[12]")]
    ours = [uchoa.generate(100, 0, index, layout=2) for index in range(250)]
    assert spacing(ours) == pytest.approx(spacing(real), rel=0.05)


def test_bad_settings_are_refused():
    for call in (
        lambda: paper_classes.generate(9, 0, 0),
        lambda: uchoa.generate(0, 0, 0),
        lambda: uchoa.generate(10, -1, 0),
        lambda: uchoa.generate(10, 0, 0, demand=8),
    ):
        with pytest.raises(InputError, match="must be"):
            call()
