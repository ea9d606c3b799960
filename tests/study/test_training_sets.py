"""The SQL files, on a handful of runs whose fate can be read off the table below."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from routelake.measure.registry import INSTANCE_FEATURES, SOLUTION_METRICS
from routelake.problem.errors import InputError
from routelake.study import learning
from routelake.study.learning_model import TrainingSet
from routelake.study.model import Study
from routelake.study.training_sets import load_pool, select_good, select_own, select_pairs

TWO, OTHER, THIRD, THREE = [[1, 2], [3, 4]], [[1, 3], [2, 4]], [[1, 4], [2, 3]], [[1], [2], [3, 4]]
PUBLISHED_COSTS = {"far": 90}
RUNS = [
    ("paired", "long", 100, TWO),
    ("paired", "gls", 102, OTHER),
    ("paired", "ortools", 104, THIRD),
    ("at-edge", "long", 300, TWO),
    ("at-edge", "ortools", 309, OTHER),
    ("twins", "long", 100, TWO),
    ("twins", "gls", 100, [[4, 3], [2, 1]]),
    ("more-routes", "long", 100, TWO),
    ("more-routes", "gls", 102, THREE),
    ("far", "long", 100, TWO),
    ("far", "gls", 102, OTHER),
    ("failed", "long", None, None),
]


def study_with(recipe=None, **group):
    return Study(
        name="s",
        instances={"g": {"generate": "paper", "instance_class": 6, "count": 6} | group},
        experiments={
            "training": {
                "instances": "g",
                "solvers": [{"name": "routelake", "label": "long"}, "gls", "ortools"],
                "budget": {"iterations": 1},
            }
        },
        learning={"experiments": "training", "training_sets": {"t": recipe or {}}},
    )


@pytest.fixture(scope="module")
def pool():
    rows = [
        {"study": "s", "experiment": "training", "instance_group": "g", "customers": 4, "seed": 1}
        | {"run_key": f"{name}/{label}", "instance_key": name, "instance": name, "cost": cost}
        | {"label": label, "solver": label, "status": "solved" if cost else "crashed"}
        | {"routes": routes, "route_count": len(routes or [])}
        # Another study's better run sets the lake's reference, and must change no gap here.
        | {"reference_cost": PUBLISHED_COSTS.get(name, 50)}
        | {"reference_kind": "best known" if name in PUBLISHED_COSTS else "best in this lake"}
        | dict.fromkeys(SOLUTION_METRICS, float(number))
        for number, (name, label, cost, routes) in enumerate(RUNS)
    ]
    features = [
        {"instance_key": name} | dict.fromkeys(INSTANCE_FEATURES, float(len(name))) | {"I8": None}
        for name in {run[0] for run in RUNS}
    ]
    with duckdb.connect() as lake:
        for view in ("results", "runs", "study_instances", "solution_metrics"):
            lake.register(view, pa.Table.from_pylist(rows))
        schema = pa.schema({"instance_key": "string"} | dict.fromkeys(INSTANCE_FEATURES, "double"))
        lake.register("instance_features", pa.Table.from_pylist(features, schema))
        return load_pool(lake, study_with())


def keys(selection):
    return selection.column("run_key").tolist()


def test_pairs_lie_in_the_band_and_every_other_instance_has_its_reason(pool):
    selection = select_pairs(pool, TrainingSet())
    assert keys(selection) == ["at-edge/long", "at-edge/ortools", "paired/long", "paired/gls"]
    assert selection.column("is_good").tolist() == [True, False, True, False]
    assert selection.column("gap_percent").tolist() == [0, 3, 0, 2]
    assert selection.dropped == {
        "no solved run": 1,
        "no solution near the published cost": 1,
        "no worse solution in the gap band": 1,
        "no worse solution with as many routes": 1,
    }
    assert selection.duplicates == 1


def test_each_example_has_the_metrics_of_its_run_and_the_features_of_its_instance(pool):
    selection = select_pairs(pool, TrainingSet())
    assert selection.feature("S7").tolist() == [3, 4, 0, 1]
    assert selection.feature("I1").tolist() == [7, 7, 6, 6]
    assert np.isnan(selection.feature("I8")).all()


@pytest.mark.parametrize(
    ("recipe", "worse"),
    [
        ({"gap": (3.5, 5)}, ["paired/ortools"]),
        ({"worse": "gls", "gap": (1, 5)}, ["paired/gls"]),
        ({"worse": "gls", "equal_routes": False}, ["more-routes/gls", "paired/gls"]),
        ({"instances": "elsewhere"}, []),
    ],
)
def test_a_recipe_narrows_or_widens_the_choice(pool, recipe, worse):
    assert keys(select_pairs(pool, TrainingSet(**recipe)))[1::2] == worse


def test_an_instance_with_many_worse_solutions_still_gives_one_pair(pool):
    selection = select_pairs(pool, TrainingSet(gap=(1, 5)))
    assert selection.column("instance_key").tolist() == ["at-edge"] * 2 + ["paired"] * 2


def test_the_edge_model_gets_one_good_solution_of_each_instance_up_to_its_limit(pool):
    assert len(keys(select_good(pool, 1000))) == 4
    selection = select_good(pool, 5)
    assert keys(selection) == ["at-edge/long", "more-routes/long"]
    assert selection.dropped["past most_customers"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_own_sql_labels_solutions_and_a_duplicate_counts_once(pool, tmp_path, encoding):
    sql = (
        "-- près du meilleur\r\nSELECT gap_percent < 3 AS Is_Good, run_key FROM candidates\r\n"
        "JOIN solution_metrics USING (run_key) WHERE S1 <= 6;\r\n"
    )
    (tmp_path / "my.sql").write_bytes(sql.encode(encoding))
    selection = select_own(pool, None, tmp_path / "my.sql")
    assert keys(selection)[2:] == ["paired/gls", "paired/long", "paired/ortools", "twins/gls"]
    assert selection.column("is_good").sum() == 4
    assert selection.dropped == {"no solved run": 1, "not chosen by the SQL": 2}


def test_every_run_that_found_the_best_solution_is_best(pool):
    best = pool.candidates.filter(pool.candidates["is_best"])["run_key"].to_pylist()
    assert best[-2:] == ["twins/gls", "twins/long"]


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("select run_key, label = 'long' as is_good from candidates", "both good and worse"),
        ("select run_key, nullif(is_best, true) as is_good from candidates", "is_good is null"),
        ("select 'x' as run_key, true as is_good from candidates", "not among the candidates"),
    ],
)
def test_own_sql_whose_labels_make_no_sense_is_refused(pool, tmp_path, sql, cause):
    (tmp_path / "my.sql").write_text(sql)
    with pytest.raises(InputError, match=rf"my\.sql: .*{cause}"):
        select_own(pool, None, tmp_path / "my.sql")


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("select run_key, is_best as is_good, cost as S1 from candidates", "never one"),
        ("select run_key, cost as is_good from candidates", "true or false"),
        ("select run_key, is_bset as is_good from candidates", "is_bset"),
        ("selec run_key from candidates", "(?i)syntax error"),
        ("select run_key, true as is_good from runs", "runs"),
        ("drop view candidates", "one select statement"),
        ("-- nothing yet", "one select statement"),
        (None, "no such file"),
    ],
)
def test_faulty_own_sql_is_refused_by_the_planner_before_any_run_exists(tmp_path, sql, cause):
    if sql:
        (tmp_path / "my.sql").write_text(sql)
    with pytest.raises(InputError, match=cause) as refusal:
        learning.ingredients(study_with({"sql": tmp_path / "my.sql"}))
    assert refusal.value.file == tmp_path / "my.sql"


@pytest.mark.parametrize(
    "recipe", [{"features": ["S1", "cost"]}, {"worse": "kgls"}, {"instances": "unseen"}]
)
def test_a_name_that_the_training_runs_lack_is_refused(recipe):
    with pytest.raises(ValueError, match=rf"training_sets\.t\.{next(iter(recipe))} names"):
        learning.ingredients(study_with(recipe))


def test_the_stage_depends_on_the_text_of_own_sql_and_not_on_its_place(tmp_path):
    found = []
    for name, rule in {"a": "is_best", "b": "is_best", "c": "gap_percent < 1"}.items():
        (tmp_path / name).write_text(f"select run_key, {rule} as is_good from candidates")
        found.append(learning.ingredients(study_with({"sql": tmp_path / name})))
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize(
    ("recipe", "group", "expected"),
    [
        ({"worse": "gls"}, {}, 0.82),
        ({"worse": "gls"}, {"instance_class": 1}, 0.66),
        ({"worse": "gls"}, {"instance_class": [5, 6]}, None),
        ({"worse": "gls"}, {"generate": "uchoa", "instance_class": None, "customers": 9}, None),
        ({"worse": "gls", "gap": (1, 4)}, {}, None),
        ({"worse": "gls", "features": "S5"}, {}, None),
        ({"worse": "gls", "equal_routes": False}, {}, None),
        ({}, {}, None),
    ],
)
def test_the_papers_accuracy_stands_only_beside_a_set_made_like_its_own(
    pool, recipe, group, expected
):
    study, recipe = study_with(recipe, **group), TrainingSet(**recipe)
    assert learning.published_accuracy(study, recipe, select_pairs(pool, recipe)) == expected
