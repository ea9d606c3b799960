"""A changed study runs only what is missing, and shows only what it wants."""

import os
import shutil

import pytest

from lakes import FRAGILE, GUIDED, SHUFFLED, SINGLES, Bench, assert_same_tables, group
from routelake.formats.vrplib import write_vrplib
from routelake.generate import uchoa
from routelake.problem.errors import InputError
from routelake.study import publishing, solving


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "bench")


def test_growing_runs_only_what_is_missing_and_equals_a_fresh_run(bench, tmp_path):
    assert bench.write(count=3, seeds=2).run() == {"solve": 6}
    assert bench.write(count=4, seeds=2).run() == {"solve": 2}
    assert bench.write(count=4, seeds=3).run() == {"solve": 4}
    grown = {"count": 4, "seeds": 3, "solvers": [SHUFFLED, SINGLES]}
    assert bench.write(**grown).run() == {"solve": 4}, "a solver without a seed runs once"
    assert bench.rows("select distinct seed from runs where solver = 'singles'") == [(None,)]

    fresh = Bench(tmp_path / "fresh")
    assert fresh.write(**grown).run() == {"solve": 16}
    assert_same_tables(bench.lake, fresh.lake)


def test_a_new_metric_solves_nothing_and_computes_only_itself(bench):
    routes, nothing = {"routes": "own:route_count"}, {"void": "own:nothing"}
    assert bench.write(metrics=routes).run() == {"solve": 6, "route_count": 6}
    built_in = set(bench.lake.glob("tables/solution_metrics/*/*"))
    more = {"metrics": routes | nothing, "features": {"size": "own:size"}}
    assert bench.write(**more).run() == {"nothing": 6, "size": 3}
    [added] = set(bench.lake.glob("tables/solution_metrics/*/*")) - built_in
    columns = bench.rows(f"describe from read_parquet('{added}', hive_partitioning = false)")
    assert [name.partition("@")[0] for name, *_ in columns] == ["solution_key", "void"]
    assert bench.rows("select distinct routes, void, S10 from solution_metrics") == [(4, None, 0)]
    assert bench.rows("select distinct size, I1 from instance_features") == [(8, 8)]
    # An undefined value is a result too, and is not computed again.
    assert bench.write(seeds=3, **more).run() == {"solve": 3, "route_count": 3, "nothing": 3}


def test_a_shrunk_study_shows_no_stale_rows_and_grows_back_for_free(bench, tmp_path):
    full = {"solvers": [SHUFFLED, SINGLES], "metrics": {"routes": "own:route_count"}}
    bench.write(count=4, seeds=3, **full).run()
    assert bench.write(count=2, seeds=1).run() == {}
    fresh = Bench(tmp_path / "fresh")
    fresh.write(count=2, seeds=1).run()
    assert_same_tables(bench.lake, fresh.lake)
    assert bench.write(count=4, seeds=3, **full).run() == {}
    assert bench.count("runs") == bench.count("solution_metrics") == 16


def test_what_is_in_a_run_key(bench):
    def remaining(**changes):
        return bench.write(**changes).plan().remaining["plain"].runs

    bench.write().run()
    assert remaining() == 0
    assert remaining(solvers=[SHUFFLED | {"label": "renamed"}], batch="counted runs have none") == 0
    assert remaining(name="another", jobs={"minutes": 1}) == 0
    assert remaining(budget={"iterations": 2}) == 6
    assert remaining(solvers=[SHUFFLED | {"parameters": {"stops": 1}}]) == 6
    assert remaining(instances={"few": group(3, seed=1)}) == 6
    with (bench.folder / "own.py").open("a") as code:
        code.write("EDITED = True\n")
    assert remaining() == 6


def test_timed_runs_are_kept_by_batch_and_budget(bench):
    assert bench.write(budget={"seconds_per_customer": 0.1}).run() == {"solve": 6}
    assert bench.rows("select distinct budget_seconds, batch from runs") == [(0.8, "trial")]
    assert bench.write(budget={"seconds": 0.8}).plan().remaining["plain"].runs == 0
    assert bench.write(budget={"seconds": 0.8}, batch="again").plan().remaining["plain"].runs == 6


def test_a_plan_that_never_runs_changes_no_view(bench):
    bench.write().run()
    bench.write(count=1).plan()
    assert bench.count("runs") == 6


def test_an_unchanged_study_keeps_its_markers(bench):
    bench.write().run()
    plan = bench.plan()
    assert plan.finished_file.exists()
    assert plan.measured_file("plain").exists()
    assert bench.news[-1] == "Study study: 0 of 6 runs remain, 0 CPU-hours."


def test_an_edited_file_is_noticed_even_with_its_old_time_and_size(bench):
    files = [bench.folder / f"{name}.vrp" for name in "ab"]
    for index, file in enumerate(files):
        write_vrplib(uchoa.generate(8, 0, index, demand=1, depot=2), file)
    assert bench.write(instances={"few": {"files": "*.vrp"}}).run() == {"solve": 4}
    before = files[0].stat()
    files[0].write_text(files[0].read_text().replace("500 500", "400 500", 1))
    os.utime(files[0], ns=(before.st_atime_ns, before.st_mtime_ns))
    assert bench.run() == {"solve": 2}
    assert bench.rows("select origin, x[1] from instances order by 1") == [
        ("a.vrp", 400),
        ("b.vrp", 500),
    ]


def test_jobs_need_no_instance_files_and_skip_what_an_earlier_try_stored(bench):
    (bench.folder / "data").mkdir()
    write_vrplib(uchoa.generate(8, 0, 0, demand=1), bench.folder / "data" / "a.vrp")
    plan = bench.write(instances={"few": {"files": "data"}}).plan()
    shutil.rmtree(bench.folder / "data")
    publishing.publish(plan)
    for _ in range(2):
        solving.solve(plan, "plain", *plan.shards("plain"))
    assert bench.calls() == {"solve": 2}
    assert bench.count("runs where status = 'solved'") == 2
    assert plan.progress() == (2, 2)


def test_a_solver_edited_after_planning_stores_nothing(bench):
    plan = bench.write().plan()
    with (bench.folder / "own.py").open("a") as code:
        code.write("EDITED = True\n")
    with pytest.raises(InputError, match="shuffled was changed while the study ran"):
        solving.solve(plan, "plain", *plan.shards("plain"))
    assert bench.calls() == {}


def test_a_program_rebuilt_while_it_runs_stores_nothing(bench):
    script = "import sys\nopen(sys.argv[0], 'a').write('#')\nopen(sys.argv[2], 'w').write('1')\n"
    (bench.folder / "program.py").write_text(script)
    solver = {"name": "mine", "command": ["{python}", "program.py", "{instance}", "{solution}"]}
    with pytest.raises(InputError, match="mine was changed while the study ran"):
        bench.write(count=1, solvers=[solver], budget={"seconds": 5}).run()
    assert bench.count("runs") == 0


def test_deleted_metrics_are_computed_again(bench):
    bench.write().run()
    for part in bench.lake.glob("tables/solution_metrics/*=[!_]*/*"):
        part.unlink()
    assert bench.run() == {}
    assert bench.count("solution_metrics") == 6


def test_failures_are_rows_that_only_retry_failed_runs_again(bench):
    assert bench.write(solvers=[FRAGILE]).run() == {"solve": 6}
    failed = "runs where status = 'crashed' and reason like '%out of licences%' and cost is null"
    assert bench.count(failed) == 3
    (bench.folder / "mended").touch()
    assert bench.run() == {}
    assert bench.run(retry_failed=True) == {"solve": 3}
    assert bench.rows("select status, count(*) from runs group by all") == [("solved", 6)]
    assert bench.count("solution_metrics") == 6
    assert bench.plan(retry_failed=True).remaining["plain"].runs == 0


def test_studies_share_runs_and_a_better_cost_renews_the_others_gaps(bench):
    bench.write(name="first", solvers=[SINGLES]).run()
    assert bench.rows("select distinct gap_percent, reference_kind from results") == [
        (0, "best in this lake")
    ]
    assert bench.write(name="second", solvers=[SINGLES, SHUFFLED]).run() == {"solve": 6}
    assert (bench.count("runs"), bench.count("results"), bench.count("instances")) == (9, 12, 3)
    assert bench.count("results where study = 'first' and gap_percent > 0") == 3
    plan = bench.write(name="first", solvers=[SINGLES]).plan()
    assert not plan.measured_file("plain").exists()


def test_a_model_is_part_of_the_run_key_by_its_content(bench):
    def run(text):
        (bench.folder / "model.json").write_text(text)
        return bench.write(seeds=1, solvers=[GUIDED | {"model": "model.json"}]).run()

    assert [run("one"), run("one"), run("other")] == [{"solve": 3}, {}, {"solve": 3}]


def test_a_guided_solver_needs_a_model_that_has_not_seen_its_instances(bench):
    with pytest.raises(InputError, match="guided needs a model: add a learning section"):
        bench.write(solvers=[GUIDED]).plan()
    with pytest.raises(InputError, match="trained on this very experiment"):
        bench.write(solvers=[GUIDED], learning={"experiments": "trial"}).plan()
    shared = {"instances": "few", "budget": {"iterations": 1}}
    experiments = {"train": shared | {"solvers": [SINGLES]}, "test": shared | {"solvers": [GUIDED]}}
    with pytest.raises(InputError, match=r"test\.instances: the model is trained on uchoa8"):
        bench.write(experiments=experiments, learning={"experiments": "train"}).plan()
