"""Selections of instances, and solutions that already exist."""

from dataclasses import replace

import pytest

from lakes import SINGLES, Bench, group
from routelake.formats.vrplib import write_vrplib
from routelake.generate import uchoa
from routelake.lake.parts import read_part
from routelake.problem.errors import InputError

SIZES = {"a_1": 9, "a_2": 4, "a_10": 6, "b_1": 8, "b_2": 5, "c_1": 7}


def members(bench, column="name"):
    return read_part(bench.plan().members_file)[column].to_pylist()


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ({}, "a_1 a_2 a_10 b_1 b_2 c_1"),
        ({"skip": 1, "count": 2}, "a_2 a_10"),
        ({"names": ["b_*", "a_10"]}, "a_10 b_1 b_2"),
        ({"per_family": 1}, "a_1 b_1 c_1"),
        ({"per_family": 1, "skip": 1, "names": "[ac]*"}, "a_2"),
        ({"every": 2}, "a_2 a_10 b_1"),
        ({"every": 2, "skip": 1, "count": 2}, "b_2 c_1"),
        ({"min_customers": 6, "max_customers": 8, "count": 2}, "a_10 b_1"),
    ],
)
def test_selections(tmp_path, selection, expected):
    bench = Bench(tmp_path / "data [1]")
    for name, size in SIZES.items():
        write_vrplib(replace(uchoa.generate(size, 0, 0), name=name), bench.folder / f"{name}.vrp")
    bench.write(instances={"few": {"files": "*.vrp"} | selection})
    assert members(bench) == expected.split()


def test_generated_instances_do_not_depend_on_how_many_are_taken(tmp_path):
    def keys(**more):
        bench = Bench(tmp_path).write(instances={"few": group(customers=[5, 6, 7], **more)})
        return members(bench, "instance_key")

    assert keys(count=2, skip=2) == keys(count=5)[2:4]


@pytest.fixture
def crosses(tmp_path, cross):
    """Three files with two different instances, of which `cross` has a solution beside it."""
    bench = Bench(tmp_path)
    write_vrplib(cross, tmp_path / "cross.vrp")
    write_vrplib(replace(cross, name="twin"), tmp_path / "twin.vrp")
    write_vrplib(replace(cross, name="cross-wide", capacity=20), tmp_path / "cross-wide.vrp")
    (tmp_path / "cross.sol").write_text("Route #1: 1 2\nRoute #2: 3 4\nCost 68\n")
    return bench


def test_equal_instances_run_once_and_gaps_name_their_reference(crosses):
    assert (
        crosses.write(solvers=[SINGLES], instances={"few": {"files": "*.vrp"}}).run()["solve"] == 2
    )
    assert crosses.rows("select name from study_instances where is_repeat") == [("twin",)]
    assert crosses.rows(
        "select instance, cost, reference_kind, round(gap_percent, 2) from results order by 1"
    ) == [("cross", 80, "best known", 17.65), ("cross-wide", 80, "best in this lake", 0)]


def test_solutions_import_as_runs_with_the_verifiers_cost(crosses):
    files = {
        "one/cross.sol": "Route #1: 1 3\nRoute #2: 2 4\nCost 1\n",
        "two/cross.sol": "Route #1: 1 3\nRoute #2: 2 4\nCost 1\n",
        "two/cross.seed3.sol": "Route #1: 1 2 3 4\n",
        "two/cross-wide_seed1.sol": "Route #1: 1 2 3 4\n",
        "two/cross-narrow.sol": "Route #1: 1\n",
    }
    for name, text in files.items():
        (crosses.folder / "old" / name).parent.mkdir(parents=True, exist_ok=True)
        (crosses.folder / "old" / name).write_text(text)
    solvers = [{"name": "old", "solutions": "old"}, "published"]
    crosses.write(solvers=solvers, instances={"few": {"files": "*.vrp"}}).run()
    query = "select label, instance, status, cost from results order by all"
    assert crosses.rows(query) == [
        ("old", "cross", "infeasible", None),
        ("old", "cross", "solved", 80),
        ("old", "cross", "solved", 80),
        ("old", "cross-wide", "solved", 62),
        ("published", "cross", "solved", 68),
        ("published", "cross-wide", "no-solution", None),
    ]
    assert any("Left out 1 " in line and "cross-narrow.sol" in line for line in crosses.news)

    (crosses.folder / "old/two/cross.sol").write_text("Route #1: 1 2\nRoute #2: 3 4\n")
    (crosses.folder / "old/two/cross-wide_seed1.sol").unlink()
    crosses.run()
    assert crosses.rows(query)[1:4] == [
        ("old", "cross", "solved", 68),
        ("old", "cross", "solved", 80),
        ("old", "cross-wide", "no-solution", None),
    ]


def test_imports_that_match_nothing_are_refused(tmp_path):
    with pytest.raises(InputError, match="none of these instances has a published solution"):
        Bench(tmp_path).write(solvers=["published"]).plan()
    with pytest.raises(InputError, match="no solution file here is named after an instance"):
        Bench(tmp_path).write(solvers=[{"name": "old", "solutions": "*.sol"}]).plan()


def test_published_solutions_of_a_public_set(tmp_path, public_data):
    sets = {"few": {"set": "B", "names": ["B-n31-k5", "B-n50-k8"]}}
    bench = Bench(tmp_path).write(solvers=["published"], instances=sets)
    bench.run()
    assert bench.rows(
        "select instance, status, cost, reference_cost, reference_kind from results order by 1"
    ) == [
        ("B-n31-k5", "solved", 672, 672, "proven optimum"),
        ("B-n50-k8", "infeasible", None, 1312, "proven optimum"),
    ]
