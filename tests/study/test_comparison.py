import numpy as np
import pytest
from scipy import stats

from routelake.study import convergence
from routelake.study.comparison import pairs_to_compare
from scripted_lake import ScriptedLake


def curve(lake, label):
    query = "select * from convergence where label = ? order by step"
    return lake.execute(query, [label]).fetchnumpy()


def test_seeds_are_averaged_before_instances_are_compared():
    lake = ScriptedLake(["base", "mine"])
    for base, mine in [(104, [100, 101, 102]), (106, [104, 104, 104]), (102, [103, 100, 100])]:
        instance = lake.instance()
        lake.run("base", instance, base)
        for cost in mine:
            lake.run("mine", instance, cost, budget_seconds=5, seconds=5, cpu_seconds=4)
    found = lake.findings()

    gap = found.get("mean_gap", "mine")
    assert (gap.value, gap.count, gap.against) == (pytest.approx(2), 3, "best known")
    difference, test = (
        found.get("gap_difference", "mine", "base"),
        stats.ttest_rel([1, 4, 1], [4, 6, 2]),
    )
    assert (difference.low, difference.high) == pytest.approx(test.confidence_interval())
    expected = {
        "gap_difference": -2,
        "gap_ratio": 0.5,
        "share_at_reference": 1 / 3,
        "wins": 3,
        "p_value": 0.25,
        "runs": 9,
        "mean_budget_seconds": 5,
        "budget_seconds_ratio": 0.5,
        "seconds_ratio": 0.5,
        "cpu_seconds_ratio": 0.4,
    }
    assert {name: found.get(name, "mine").value for name in expected} == pytest.approx(expected)


def test_failing_on_hard_instances_never_makes_a_solver_look_better():
    lake = ScriptedLake(["base", "frail"])
    found = lake.table(
        base=[100, 101, 120, 130], frail=[100, 102, "crashed", "declined"]
    ).findings()
    assert found.get("mean_gap", "frail") is None
    partial = found.get("mean_gap_where_solved", "frail")
    assert (partial.value, partial.count) == (pytest.approx(1), 2)
    assert found.ranking() == ["base", "frail"]
    expected = {
        "share_at_reference": 0.25,
        "gap_difference": 0.5,
        "forfeits": 2,
        "walkovers": 0,
        "failed_runs": 1,
        "declined_runs": 1,
        "unsolved_instances": 2,
    }
    assert {name: found.get(name, "frail").value for name in expected} == pytest.approx(expected)


def test_a_lucky_seed_does_not_stand_for_those_that_failed():
    lake = ScriptedLake(["mine"]).table(mine=[110, 100])
    lake.run("mine", 1, "timed-out")
    found = lake.findings()
    assert found.get("mean_gap", "mine") is None
    assert found.gap("mine").value == pytest.approx(10)
    assert found.total("dropped_runs", "mine") == 1


def test_only_an_instance_without_any_known_solution_is_dropped():
    lake = ScriptedLake(["a", "b"])
    for outcomes in [(50, 55), ("no-solution", "crashed")]:
        instance = lake.instance(reference=None)
        for label, outcome in zip("ab", outcomes, strict=True):
            lake.run(label, instance, outcome)
    found = lake.findings()
    gap = found.get("mean_gap", "b")
    assert (gap.value, gap.low, gap.against) == (pytest.approx(10), None, "best in this lake")
    assert (found.total("instances", "e"), found.total("dropped_instances", "e")) == (2, 1)


def test_no_interval_suggests_beating_a_proven_optimum():
    lake = ScriptedLake(["mine"])
    for cost in (100, 100, 103):
        lake.run("mine", lake.instance(reference_kind="proven optimum"), cost)
    gap = lake.findings().gap("mine")
    assert (gap.low, gap.value, gap.high) == pytest.approx((0, 1, 5.3027), abs=1e-4)


def test_a_solver_without_any_run_on_an_instance_has_not_solved_it():
    lake = ScriptedLake(["a", "imported"]).table(a=[101], imported=[100])
    lake.run("a", lake.instance(), 103)
    found = lake.findings()
    assert found.total("unsolved_instances", "imported") == found.total("forfeits", "imported") == 1


def test_duplicates_and_overruns_are_counted():
    lake = ScriptedLake(["mine"])
    instance = lake.instance()
    for solution, seconds in [("x", 10.19), ("x", 10.21), ("x", 30), ("y", 9)]:
        lake.run("mine", instance, 101, solution_key=solution, seconds=seconds)
    found = lake.findings()
    assert (found.total("duplicate_runs", "mine"), found.total("overruns", "mine")) == (2, 2)


@pytest.mark.parametrize(("distances", "share"), [("exact", 1), ("trunc1", 0)])
def test_only_exact_costs_get_room_for_the_rounding_of_a_published_cost(distances, share):
    lake = ScriptedLake(["mine"])
    lake.run("mine", lake.instance(reference=34330.9, distances=distances), 34331.0)
    assert lake.findings().get("share_at_reference", "mine").value == share


def test_gaps_by_set_size_and_route_length():
    lake = ScriptedLake(["mine"], groups=["A", "B"])
    for step, routes in enumerate([1, 1, 6, 8, 25, 30], start=1):
        instance = lake.instance("AB"[step % 2], customers=30 * step, routes=routes)
        lake.run("mine", instance, 100 + step)
    found = lake.findings()
    assert [(scope, round(found.gap("mine", scope).value, 9)) for scope in found.scopes()] == [
        ("set: A", 4),
        ("set: B", 3),
        ("size: 30 to 60 customers", 1.5),
        ("size: 90 to 120 customers", 3.5),
        ("size: 150 to 180 customers", 5.5),
        ("route length: 6 customers", 5.5),
        ("route length: 15 customers", 3.5),
        ("route length: 30 to 60 customers", 1.5),
    ]


def test_listed_instances_that_share_a_name_stay_apart():
    lake = ScriptedLake(["mine"], groups=["A", "B"])
    for group, name, costs in [("A", "x", [101, 103]), ("B", "x", [104]), ("B", "y", [105])]:
        instance = lake.instance(group, name=name)
        for cost in costs:
            lake.run("mine", instance, cost)
    gaps = {row.scope: row.value for row in lake.findings().named("instance_gap")}
    assert gaps == pytest.approx({"instance: x (A 0)": 2, "instance: x (B 1)": 4, "instance: y": 5})


def test_solvers_meet_the_baseline_and_each_control():
    study = ScriptedLake(["new", "old", "shuffled"], baseline="old", controls="shuffled").study
    assert pairs_to_compare(study, "e") == [
        ("new", "old"),
        ("new", "shuffled"),
        ("shuffled", "old"),
    ]


def test_a_curve_waits_for_the_slowest_first_solution_and_ends_at_the_result():
    lake = ScriptedLake(["mine"])
    lake.run("mine", lake.instance(), 101, [(0.01, 102), (3, 101)])
    lake.run("mine", lake.instance(), 111, [(2, 150), (8, 111)])
    found = curve(lake.compared(), "mine")
    assert found["time"][[0, -1]].tolist() == [2, 10]
    expected = np.select([found["time"] < 3, found["time"] < 8], [26, 25.5], 6)
    assert found["gap_percent"] == pytest.approx(expected)
    assert set(found["count"]) == {2}


def test_curves_share_their_instances_and_ignore_costs_that_were_never_delivered():
    lake = ScriptedLake(["a", "b", "none"], budget={"seconds_per_customer": 1})
    easy, hard = lake.instance(customers=10), lake.instance()
    lake.run("a", easy, 102, [(1, 110), (2, 50), (3, np.nan)])
    lake.run("b", easy, 103)
    lake.run("a", hard, 150)
    lake.run("b", hard, "crashed")
    views = lake.compared()
    assert curve(views, "a")["gap_percent"] == pytest.approx([10] * 47 + [2])
    assert curve(views, "a")["time"][[0, -1]].tolist() == [0.1, 1]
    assert curve(views, "b")["gap_percent"] == pytest.approx([3])
    assert not curve(views, "none")["time"].size


def test_time_to_target_counts_instances_where_the_baselines_result_is_never_reached():
    lake = ScriptedLake(["base", "mine", "silent"])
    for result, trace in [(100, [(1, 102), (9, 100)]), (105, [(0.5, 120), (8, 105)])]:
        instance = lake.instance()
        lake.run("base", instance, 102, [(0.5, 110), (1, 104), (4, 102)])
        lake.run("mine", instance, result, trace)
        lake.run("silent", instance, 100)
    found = lake.findings()
    ratio = found.get("time_to_target_ratio", "mine")
    assert (ratio.value, ratio.count) == (pytest.approx((1 / 4 * 8 / 1) ** 0.5), 2)
    assert found.get("time_to_target_ratio", "silent") is None


def test_a_large_experiment_samples_its_curves_but_not_its_gaps(monkeypatch):
    monkeypatch.setattr(convergence, "MOST_RUNS", 35)
    lake = ScriptedLake(["mine"]).table(mine=[101] * 50)
    assert curve(lake.compared(), "mine")["count"].tolist() == [35]
    assert lake.findings().gap("mine").count == 50
