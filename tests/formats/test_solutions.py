from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from routelake.formats.reading import read_solution, read_stated_solution
from routelake.formats.sol import StatedSolution, write_sol
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution
from sample_files import BEST_ROUTES, STOPS, save

ROUTES = Solution.of([[1, 2], [3, 4]])


def test_a_solution_is_written_as_cvrplib_writes_it(cross, tmp_path):
    write_sol(cross, ROUTES, 500.0, tmp_path / "a.sol")
    assert (tmp_path / "a.sol").read_text() == BEST_ROUTES


@pytest.mark.parametrize(
    "text",
    [
        "route 1 : 1 2 \r\n\r\nROUTE #2:\t3\t4\r\nCost: 500",
        "Made by hand\nRoute #1: 1, 2\nRoute #2:\nRoute #3: 3, 4\nTime 0.3\nCost 500.0\n",
        "Route #1: 0 1 2 0\nRoute #2: 0 3 4 0\nCost 500 (round distances)\n",
        "COMMENT : Cost = 0_500\nTYPE : TOUR\nTOUR_SECTION\n1\n2\n3\n6\n7\n4\n5\n-1\nEOF\n",
        "COMMENT : Length = 500\nTOUR_SECTION\n5 1 2 6 3 4 -1\n",
        "COMMENT : Length = 500\nTOUR_SECTION\n3 1 2 6 4 5 -1\n",
    ],
    ids=["spacing", "extras", "depot ends", "tour", "tour, depot last", "tour, depot inside"],
)
def test_dialects_give_the_same_routes(cross, tmp_path, text):
    stated = read_stated_solution(save(tmp_path, text, "a.sol"), cross)
    assert (stated.solution, stated.cost) == (ROUTES, 500)


def test_ids_with_spaces_are_quoted(read, tmp_path):
    write_sol(read(STOPS, capacity=9), ROUTES, 1.5, tmp_path / "a.sol")
    expected = 'Route #1: Zoë 0042\nRoute #2: "Café du Port" =A1*2\nCost 1.5\n'
    assert (tmp_path / "a.sol").read_text(encoding="utf-8") == expected


@given(
    st.lists(st.text('aA0 "\\\n\r\t#:,é\u2028', min_size=1), min_size=5, max_size=5, unique=True)
)
def test_any_ids_round_trip(tmp_path_factory, ids):
    instance = Instance("ids", np.zeros(5), 1, "exact", np.zeros((5, 2)), ids=tuple(ids))
    path = tmp_path_factory.getbasetemp() / "ids.sol"
    write_sol(instance, ROUTES, 0, path)
    assert read_solution(path, instance) == ROUTES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Route #1: 1 two\n", "line 1: 'two' is not a customer number"),
        ("Route #1: 1 2\n3 4\n", "line 2: expected 'Route #k: ...'"),
        ("Route #1: 1 2\n> Route #2: 3 4\n", "line 2: expected"),
        (BEST_ROUTES * 2, "line 6: a second cost"),
        ("Route #1: 1\nCost nan\n", "line 2: the cost must be a finite number"),
        ("NAME : tiny\n", "not a solution file"),
        ("TOUR_SECTION\n0 1 2\n", "count nodes from 1"),
        ("TOUR_SECTION\n3 6 4 5 1 2\n", "must start at the depot"),
    ],
)
def test_faults_name_their_line(cross, tmp_path, text, message):
    with pytest.raises(InputError) as caught:
        read_solution(save(tmp_path, text, "a.sol"), cross)
    assert message in str(caught.value)


def test_an_unknown_id_is_named(cross, tmp_path):
    instance = replace(cross, ids=("d", "a b", "c", "e", "f"))
    with pytest.raises(InputError, match="line 1: the instance has no stop 'a'"):
        read_solution(save(tmp_path, "Route #1: a b c\n", "a.sol"), instance)


@pytest.mark.parametrize(
    ("stated", "cost", "agrees"),
    [
        ("555.43", 555.4302, True),
        ("555.43", 555.44, False),
        ("827.3", 827.4, False),
        ("4373244", 4373245, False),
        ("4373244.0", 4373245, False),
        ("4.37324e+06", 4373244, True),
        ("579.702026", 579.702138, True),
    ],
)
def test_a_stated_cost_agrees_to_its_own_decimals(stated, cost, agrees):
    assert StatedSolution(ROUTES, stated).agrees_with(cost) is agrees
