"""The lake's files: schemas, damage, full disks, locks and the catalog."""

import contextlib
import errno
import json
import os
import shutil
import threading
from dataclasses import fields, replace
from pathlib import Path

import duckdb
import numpy as np
import pyarrow.parquet as pq
import pytest

import routelake
from lakes import SHUFFLED, SINGLES, Bench, assert_same_tables, tables_of
from routelake.formats.sources import SourcedInstance
from routelake.generate import uchoa
from routelake.lake import parts, run_store
from routelake.lake.catalog import TABLES, build_catalog, connect
from routelake.lake.instance_store import InstanceReader, store_instances
from routelake.lake.layout import Lake
from routelake.problem.distances import Convention
from routelake.problem.errors import InputError
from routelake.problem.instance import Objective
from routelake.solvers.attempt import Attempt, Status

TRACED = """
from routelake.problem.solution import Solution
from routelake.solvers.contract import Answer, TracePoint

def solve(instance, iterations):
    routes = Solution.of([customer] for customer in range(1, instance.customer_count + 1))
    return Answer(routes, (TracePoint(0.1, 1, 9e9), TracePoint(0.2, None, 8e9)))
"""


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("sound"))
    (bench.folder / "traced.py").write_text(TRACED)
    bench.write(solvers=[SHUFFLED, {"name": "traced", "function": "traced:solve"}]).run()
    return bench


@pytest.fixture
def bench(sound, tmp_path):
    """A copy of a finished lake, under a folder whose name Hive, SQL or a glob could misread."""
    folder = tmp_path / "seed=7" / "l'été [2], {a}"
    shutil.copytree(sound.folder, folder)
    return Bench(folder)


def test_views_have_the_columns_types_and_keys_of_their_schemas(sound):
    with connect(Lake.open(sound.lake)) as lake:
        for name, table in TABLES.items():
            lake.register("declared", table.schema.empty_table())
            declared, found = (lake.sql(f"describe {n}").fetchall() for n in ("declared", name))
            assert [row[:2] for row in found[: len(declared)]] == [row[:2] for row in declared]
            assert len(found) == len(declared) or table.more_columns
            keys = f"(select distinct {', '.join(table.key)} from {name})"
            assert sound.count(keys) == sound.count(name)


def test_a_run_records_its_trace_and_its_circumstances(sound):
    assert sound.rows("select distinct step, iteration, cost from traces order by 1") == [
        (1, 1, 9e9),
        (2, None, 8e9),
    ]
    [(versions, cpu_model)] = sound.rows("select distinct versions, cpu_model from runs")
    assert json.loads(versions).keys() >= {"python", "routelake"}
    assert cpu_model


def test_instances_come_back_as_they_went_in(tmp_path, cross):
    rich = replace(
        cross,
        distances=Convention.EXPLICIT,
        matrix=np.arange(25.0).reshape(5, 5) / 3,
        is_geographic=True,
        fleet_limit=3,
        fleet_minimum=2,
        route_length_limit=99.5,
        service_times=np.arange(5.0),
        time_windows=np.arange(10.0).reshape(5, 2),
        objective=Objective.VEHICLES_FIRST,
        ids=("dépôt", "007", "=1", "b", "c"),
    )
    large = [uchoa.generate(9000, 0, index, layout=1) for index in range(5)]
    instances = [rich, *large, replace(rich, coordinates=None), cross]
    lake = Lake.open_or_create(tmp_path)
    store_instances(lake, "s", (SourcedInstance(one, "here", None, None) for one in instances))
    assert pq.read_metadata(lake.parts("instances")[0]).num_row_groups > 1
    reader = InstanceReader(lake)
    for position in [7, 0, 6, 4, 5, 1]:
        found, stored = reader.instance("s", position), instances[position]
        assert found.key == stored.key
        for field in fields(stored):
            np.testing.assert_equal(getattr(found, field.name), getattr(stored, field.name))


def test_a_moved_lake_is_whole_and_has_nothing_to_do(sound, bench):
    assert_same_tables(bench.lake, sound.lake)
    assert bench.plan().finished_file.exists()
    with contextlib.chdir(bench.lake), duckdb.connect("catalog.duckdb", read_only=True) as catalog:
        assert catalog.sql("select count(*) from runs join solution_metrics using (run_key)") \
            .fetchall() == [(9,)]  # fmt: skip
        assert catalog.sql("select count(*) from duckdb_tables()").fetchall() == [(0,)]
        comments = "select view_name, comment from duckdb_views() where not internal"
        assert dict(catalog.sql(comments).fetchall()) == {n: t.row for n, t in TABLES.items()}


def test_tables_are_readable_without_routelake(sound):
    assert pq.read_table(sound.lake / "tables" / "runs").num_rows == 9


def test_an_open_catalog_does_not_block_a_run(bench):
    with contextlib.chdir(bench.lake), duckdb.connect("catalog.duckdb"):
        assert bench.write(solvers=[SINGLES]).run() == {"solve": 3}


@pytest.mark.parametrize(
    ("pattern", "solved"),
    [
        ("tables/runs/*=shuffled/*", 6),
        ("tables/solution_metrics/*=[!_]*/*", 0),
        ("tables/instances/*=[!_]*/*", 0),
        ("tables/study_runs/*=study/*", 0),
        ("stages/*=study/*/findings.parquet", 0),
    ],
)
def test_a_truncated_file_is_found_named_and_rebuilt(sound, bench, pattern, solved):
    [file] = bench.lake.glob(pattern)
    os.truncate(file, file.stat().st_size // 2)
    for command in (lambda: routelake.prune(lake=bench.lake, yes=True), lambda: _count_all(bench)):
        with pytest.raises(InputError, match="this file is damaged") as refusal:
            command()
        assert refusal.value.file == file
    assert bench.run()["solve"] == solved
    assert any(line.startswith(f"{file} is damaged") for line in bench.news)
    assert_same_tables(bench.lake, sound.lake)


def _count_all(bench):
    counts = (f"(select count(*) from {name})" for name in TABLES)
    routelake.sql(f"select {', '.join(counts)}", lake=bench.lake)


def test_a_disk_that_fills_at_any_write_loses_nothing(sound, tmp_path, monkeypatch):
    """The first write to each folder fails, so each try gets one step further than the last."""
    bench = Bench(tmp_path)
    for name in ("study.yaml", "traced.py"):
        shutil.copy(sound.folder / name, tmp_path)
    refused, real_replace = set(), Path.replace

    def replace_unless_first(draft, path):
        if path.parent not in refused and "=_" not in str(path):
            refused.add(path.parent)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real_replace(draft, path)

    monkeypatch.setattr(Path, "replace", replace_unless_first)
    faults = 0
    while True:
        try:
            bench.run()
            break
        except InputError as error:
            assert "No space left on device" in str(error)
            assert list(bench.lake.rglob("*.draft")) == []
            faults += 1
    assert faults >= 10
    assert_same_tables(bench.lake, sound.lake)


def test_small_parts_are_merged_and_repeated_rows_show_once(tmp_path, monkeypatch):
    monkeypatch.setattr(run_store, "SECONDS_BETWEEN_PARTS", 0)
    monkeypatch.setattr(parts, "_MOST_SMALL_PARTS", 1000)
    bench = Bench(tmp_path).write(count=10)
    bench.run()
    lake, before = Lake.open(bench.lake), tables_of(bench.lake)
    stored = sorted(lake.partition("runs", "shuffled").iterdir())
    assert len(stored) == 20
    shutil.copy(stored[0], stored[0].with_name("left-by-a-crash.parquet"))
    assert tables_of(bench.lake) == before
    monkeypatch.undo()
    parts.merge_small_parts(lake)
    assert len(list(stored[0].parent.iterdir())) == 1
    assert tables_of(bench.lake) == before


def test_a_job_that_is_told_to_end_blames_no_solver(bench):
    wanted = {"solver": "ended", "instance_key": "i"}
    with pytest.raises(SystemExit), run_store.RunWriter(Lake.open(bench.lake), "job") as writer:
        writer.add(wanted, Attempt(Status.DECLINED, "too large"))
        writer.add(wanted, Attempt(Status.CRASHED, "was killed by SIGTERM"))
        raise SystemExit
    [part] = bench.lake.glob("tables/runs/*=ended/*")
    assert parts.read_part(part)["status"].to_pylist() == ["declined"]


def test_the_second_writer_waits_for_the_first(tmp_path):
    lake, events, is_waiting = Lake.open_or_create(tmp_path), [], threading.Event()

    def second():
        with lake.locked(lambda _: is_waiting.set()):
            events.append("second")

    thread = threading.Thread(target=second)
    with lake.locked(events.append):
        thread.start()
        assert is_waiting.wait(60)
        events.append("first")
    thread.join()
    assert events == ["first", "second"]


def test_only_an_empty_folder_becomes_a_lake_and_only_a_known_format_opens(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="not a lake, and not an empty folder"):
        Lake.open_or_create(tmp_path)
    with pytest.raises(InputError, match="there is no lake here"):
        Lake.open(tmp_path)
    (tmp_path / "lake.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="has format 99"):
        Lake.open(tmp_path)


def test_a_catalog_builds_over_a_lake_without_rows(tmp_path):
    lake = Lake.open_or_create(tmp_path)
    parts.add_empty_parts(lake)
    build_catalog(lake)
    assert not any(tables_of(tmp_path).values())
