import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from routelake.problem.distances import EARTH_RADIUS_KM, Convention, lengths_between, project
from routelake.problem.errors import InputError
from routelake.problem.instance import Objective
from routelake.problem.solution import Solution

PLACES = st.tuples(st.floats(-180, 180), st.floats(-90, 90)).map(np.array)


@pytest.mark.parametrize(
    ("convention", "length"),
    [("round", 3), ("exact", 2.5), ("trunc1", 2.5), ("ceil", 3), ("floor", 2)],
)
def test_a_half_rounds_up(convention, length):
    assert lengths_between(np.zeros(2), np.array([2.5, 0]), Convention(convention)) == length


def test_truncation_agrees_with_whole_number_arithmetic():
    points = np.mgrid[:150, :150].reshape(2, -1).T
    tenths = [math.isqrt(100 * (x * x + y * y)) for x, y in points.tolist()]
    lengths = lengths_between(np.zeros(2), points.astype(float), Convention.TRUNC1)
    assert lengths.tolist() == [count / 10 for count in tenths]


def unit_vector(place):
    longitude, latitude = np.radians(place)
    return np.append(
        np.cos(latitude) * np.array([np.cos(longitude), np.sin(longitude)]), np.sin(latitude)
    )


@given(PLACES, PLACES)
def test_great_circles_agree_with_the_angle_between_vectors(here, there):
    first, second = unit_vector(here), unit_vector(there)
    angle = math.atan2(np.linalg.norm(np.cross(first, second)), first @ second)
    length = lengths_between(here, there, Convention.GREAT_CIRCLE)
    assert length == pytest.approx(angle * EARTH_RADIUS_KM, abs=1e-3)
    assert lengths_between(here, here, Convention.GREAT_CIRCLE) == 0


def test_the_projection_keeps_a_town_in_shape_across_the_date_line():
    places = np.array([[179.99, 60], [-179.95, 60], [179.99, 60.04]])
    flat = project(places)
    assert flat[1, 0] > 3 and flat[2, 1] > 4
    true = lengths_between(places[1], places[2], Convention.GREAT_CIRCLE)
    assert math.dist(flat[1], flat[2]) == pytest.approx(true, rel=1e-5)


def test_the_key_follows_the_problem_and_not_its_names(cross):
    changes = {
        "demands": cross.demands / 2,
        "capacity": 11,
        "distances": Convention.EXACT,
        "coordinates": cross.coordinates + 1,
        "is_geographic": True,
        "matrix": np.ones((5, 5)),
        "fleet_limit": 2,
        "fleet_minimum": 2,
        "route_length_limit": 2,
        "service_times": np.ones(5),
        "time_windows": np.ones((5, 2)),
        "objective": Objective.VEHICLES_FIRST,
    }
    keys = {replace(cross, **{name: value}).key for name, value in changes.items()}
    assert len(keys | {cross.key}) == len(changes) + 1
    assert replace(cross, name="other", ids=tuple("abcde")).key == cross.key


@given(st.lists(st.lists(st.integers(1, 99))))
def test_a_walk_round_trips_without_empty_routes(routes):
    solution = Solution.of(routes)
    assert solution.routes == tuple(tuple(route) for route in routes if route)
    assert Solution.from_walk(solution.walk()) == solution


def test_an_input_error_survives_a_process_boundary():
    assert str(pickle.loads(pickle.dumps(InputError("bad", "a.vrp", 3)))) == "a.vrp, line 3: bad"


def test_the_layout_key_depends_on_the_places_alone(cross):
    reordered = replace(cross, capacity=99, coordinates=cross.coordinates[::-1])
    assert reordered.layout_key == cross.layout_key
    assert replace(cross, coordinates=cross.coordinates + 1).layout_key != cross.layout_key
    one, other = (replace(cross, coordinates=None, matrix=cross.full_matrix() * n) for n in (1, 2))
    assert one.layout_key == replace(one, capacity=99).layout_key != other.layout_key
