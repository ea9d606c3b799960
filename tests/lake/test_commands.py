"""sql, prune and merge."""

import csv
import io
import json

import pyarrow.parquet as pq
import pytest

import routelake
from lakes import FRAGILE, SHUFFLED, SINGLES, Bench, assert_same_tables, tables_of
from routelake.cli.main import main
from routelake.problem.errors import InputError


def stored(bench, table):
    return sum(pq.read_metadata(part).num_rows for part in bench.lake.glob(f"tables/{table}/*/*"))


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def command(capsys):
    def call(*words):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, words)))
        output = capsys.readouterr()
        return ending.value.code, output.out + output.err

    return call


def test_sql_prints_tables_json_and_csv(tmp_path, command):
    bench = Bench(tmp_path).write(solvers=[SINGLES | {"label": '=HYPERLINK("x"), é'}])
    bench.run()

    def sql(*words):
        return command("sql", *words, "--lake", bench.lake)

    query = "select label, -1.5 as n, count(*) as n, 'nan'::double as x from results group by 1"
    code, text = sql(query, "--json")
    row = {"label": '=HYPERLINK("x"), é', "n": -1.5, "n:1": 3, "x": None}
    assert (code, json.loads(text)) == (0, [row])
    assert list(csv.reader(io.StringIO(sql(query, "--csv")[1]))) == [
        ["label", "n", "n", "x"],
        ['\'=HYPERLINK("x"), é', "-1.5", "3", ""],
    ]
    assert json.loads(sql("from runs where false", "--json")[1]) == []
    assert json.loads(sql("from runs", "--json")[1])[0]["routes"][:2] == [[1], [2]]
    assert sql("select sum(route_count) as routes from runs") == (0, "routes\n24\n")
    code, text = sql("select colour from runs")
    assert code == 2 and "colour" in text and "Traceback" not in text
    assert command("sql", "select 1", "--lake", tmp_path / "absent")[0] == 2


def test_prune_lists_first_and_then_deletes_only_what_no_study_uses(tmp_path, command):
    bench = Bench(tmp_path)
    bench.write(name="other", count=1, solvers=[SINGLES]).run()
    bench.write(count=4, solvers=[SHUFFLED, SINGLES], metrics={"r": "own:route_count"}).run()
    bench.write(count=2).run()
    tables, before = tables_of(bench.lake), files(bench.lake)

    code, text = command("prune", "--lake", bench.lake)
    assert code == 0 and "4 runs of shuffled" in text and "3 runs of singles" in text
    assert files(bench.lake) == before

    assert command("prune", "--lake", bench.lake, "--yes")[0] == 0
    assert tables_of(bench.lake) == tables
    counts = [stored(bench, table) for table in ("runs", "solution_metrics", "instances")]
    assert counts == [5, 5, 1 + 2]
    assert len(list(bench.lake.glob("stages/*=study/*"))) == 1
    assert command("prune", "--lake", bench.lake) == (0, "Nothing to prune.\n")
    assert bench.plan().finished_file.exists()

    routelake.prune(lake=bench.lake, forget=["other"], yes=True)
    assert stored(bench, "runs") == 4
    assert list(bench.lake.rglob("*other*")) == []
    assert bench.write(count=3).run() == {"solve": 2}


def test_prune_refuses_while_it_cannot_tell_what_a_study_uses(tmp_path):
    bench = Bench(tmp_path).write()
    bench.run()
    with pytest.raises(InputError, match="has no study 'typo'; it has study"):
        routelake.prune(lake=bench.lake, forget=["typo"], yes=True)
    (bench.lake / "tables/study_runs/study_name=study/plain.parquet").unlink()
    with pytest.raises(InputError, match="run it to its end first"):
        routelake.prune(lake=bench.lake, yes=True)
    assert stored(bench, "runs") == 6


def test_merging_a_clusters_lake_saves_the_laptop_its_runs(tmp_path, command):
    laptop, cluster, whole = (Bench(tmp_path / name) for name in ("laptop", "cluster", "whole"))
    laptop.write(seeds=[1, 2], solvers=[FRAGILE]).run()
    for bench in (cluster, whole):
        (bench.folder / "mended").touch()
        bench.write(name="only-there", count=1, solvers=[SINGLES]).run()
    cluster.write(seeds=[1, 2, 3], solvers=[FRAGILE]).run()
    own_times = laptop.rows("select finished_at from runs where seed = 1 order by 1")
    before = files(cluster.lake)

    code, text = command("merge", cluster.lake, "--lake", laptop.lake)
    assert code == 0 and "Added 7 runs, and the studies only-there.\n3 of them will show" in text
    assert files(cluster.lake) == before
    assert laptop.rows("select status, count(*) from runs group by 1") == [("solved", 7)]
    assert laptop.rows("select finished_at from runs where seed = 1 order by 1") == own_times
    assert routelake.merge(cluster.lake, lake=laptop.lake).runs == 0
    assert not laptop.plan().finished_file.exists(), "its findings counted the failed runs"

    assert laptop.write(seeds=3, solvers=[FRAGILE]).run() == {}
    whole.write(seeds=3, solvers=[FRAGILE]).run()
    assert_same_tables(laptop.lake, whole.lake)
    [replaced] = routelake.prune(lake=laptop.lake, yes=True).runs
    assert (replaced.solver, replaced.runs, stored(laptop, "runs")) == ("fragile", 3, 10)
    with pytest.raises(InputError, match="into itself"):
        routelake.merge(laptop.lake, lake=laptop.lake)


def test_prune_keeps_merged_runs_of_a_namesake_until_it_is_forgotten(tmp_path):
    laptop, cluster, archive = (Bench(tmp_path / name) for name in ("laptop", "cluster", "archive"))
    cluster.write(count=3).run()
    for bench, source in [(laptop, cluster), (archive, laptop)]:
        bench.write(count=1).run()
        assert routelake.merge(source.lake, lake=bench.lake).runs == 4
        assert routelake.prune(lake=bench.lake, yes=True).runs == []
        assert (stored(bench, "runs"), stored(bench, "instances")) == (6, 1 + 3)
    assert archive.write(count=3).run() == {}
    routelake.prune(lake=laptop.lake, forget=["study"], yes=True)
    assert (stored(laptop, "runs"), stored(laptop, "instances")) == (0, 0)
    assert list(laptop.lake.glob("held/*")) == []
