"""What keeps a study from losing runs, or from claiming more than it measured."""

import shutil

import pytest

from lakes import GUIDED, SHUFFLED, SINGLES, Bench, group
from routelake.lake import parts
from routelake.problem.errors import InputError
from routelake.study import learning

STOPS = "id,x,y,demand\ndepot,0,0,0\na,10,0,1\nb,11,0,1\n"


def test_another_file_cannot_take_a_studys_name(tmp_path):
    first, second = Bench(tmp_path / "first").write(), Bench(tmp_path / "second").write(count=1)
    first.run()
    second.lake = first.lake
    with pytest.raises(InputError, match=r"comes from .*first/study\.yaml; give this one another"):
        second.plan()

    shutil.copytree(first.folder, tmp_path / "copy")
    assert Bench(tmp_path / "copy").write(count=1).plan().run_count == 2
    assert second.write().plan().run_count == 6
    first.file.unlink()
    assert second.write(count=1).plan().run_count == 2


def test_a_model_is_not_tested_on_its_training_customers_under_another_capacity(tmp_path):
    (tmp_path / "stops.csv").write_text(STOPS)
    groups = {name: {"files": "stops.csv", "capacity": n} for name, n in {"a": 2, "b": 3}.items()}
    budget = {"budget": {"iterations": 1}}
    experiments = {
        "train": {"instances": "a", "solvers": [SHUFFLED]} | budget,
        "test": {"instances": "b", "solvers": [GUIDED]} | budget,
    }
    sections = {"experiments": experiments, "learning": {"experiments": ["train"]}}
    with pytest.raises(InputError, match="the model is trained on stops"):
        Bench(tmp_path).write(instances=groups, **sections).plan()
    assert Bench(tmp_path).write(instances=groups | {"b": group(1)}, **sections).plan()


def test_a_file_in_a_commands_parameter_is_found_and_is_in_the_run_key(tmp_path):
    command = ["sh", "-c", 'cp "$1" "$2"', "{instance}", "{routes}", "{solution}"]
    solver = {"name": "copier", "command": command, "parameters": {"routes": "routes.txt"}}
    bench = Bench(tmp_path).write(count=1, solvers=[solver])
    for routes in (["1 2", "3 4", "5 6", "7 8"], list("12345678")):
        lines = (f"Route #{number}: {route}\n" for number, route in enumerate(routes, 1))
        (tmp_path / "routes.txt").write_text("".join(lines))
        bench.run()
        assert bench.rows("select status, route_count from runs") == [("solved", len(routes))]


def test_a_users_solution_file_is_the_reference_only_until_the_lake_beats_it(tmp_path):
    (tmp_path / "stops.csv").write_text(STOPS)
    (tmp_path / "stops.sol").write_text("Route #1: a\nRoute #2: b\n")
    bench, instances = Bench(tmp_path), {"few": {"files": "stops.csv", "capacity": 2}}
    gaps = "select distinct reference_cost, reference_kind from results where study = 'study'"
    claimed = "select against from findings where name = 'mean_gap' and study = 'study'"
    bench.write(solvers=[SINGLES], instances=instances).run()
    assert bench.rows(gaps) == [(42, "best known")]

    bench.write(name="better", instances=instances).run()
    assert not bench.write(solvers=[SINGLES], instances=instances).plan().finished_file.exists()
    assert not bench.plan().measured_file("plain").exists()
    bench.run()
    assert bench.rows(gaps) == [(22, "best in this lake")]
    assert bench.rows(claimed) == [("best in this lake",)]


def test_rivals_timed_on_different_processors_are_counted(tmp_path):
    bench = Bench(tmp_path).write(solvers=[SINGLES, SHUFFLED], budget={"seconds": 1})
    mixed = "select subject, against, value from findings where name = 'mixed_cpu_instances'"
    bench.run()
    assert bench.rows(mixed) == []
    for part in bench.lake.glob("tables/runs/*=singles/*.parquet"):
        rows = parts.read_part(part)
        place = rows.column_names.index("cpu_model")
        parts.write_part(part, rows.set_column(place, "cpu_model", [["other"] * len(rows)]))
    bench.run()
    assert bench.rows(mixed) == [("shuffled", "singles", 3)]


def test_learning_sees_own_features_and_keeps_a_layout_in_one_fold(tmp_path):
    groups = {"a": {"files": "a", "capacity": 2}, "b": {"files": "b", "capacity": 3}}
    for name in groups:
        (tmp_path / name).mkdir()
        for n in range(12):
            (tmp_path / name / f"{n}.csv").write_text(f"{STOPS}c,{n},7,1\nd,{n},9,1\n")
    experiment = {"instances": [*groups], "solvers": [SHUFFLED, SINGLES]}
    bench = Bench(tmp_path).write(
        instances=groups,
        experiments={"train": experiment | {"budget": {"iterations": 1}}},
        features={"size": "own:size"},
        learning={
            "experiments": ["train"],
            "edges": {"trees": 2},
            "training_sets": {"t": {"gap": [1, 100], "equal_routes": False}},
        },
    )
    bench.run()
    learning.learn(bench.plan())
    sizes = "select distinct features['size'] from training_sets where training_set = 't'"
    assert bench.rows(sizes) == [(4,)]
    folds = """
        select distinct count(distinct instance_key), count(distinct fold)
        from training_sets join instances using (instance_key) group by training_set, name"""
    assert bench.rows(folds) == [(2, 1)]
    assert bench.count("findings where name = 'worse_to_good_ratio' and subject = 'size'") == 0
