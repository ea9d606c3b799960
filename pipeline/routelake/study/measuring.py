"""The job that ends a phase: it computes the metrics and features that the lake lacks."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from routelake.lake import views
from routelake.lake.catalog import bare_connection, stored_columns
from routelake.lake.files import write_text
from routelake.lake.instance_store import InstanceReader
from routelake.lake.keys import key_of
from routelake.lake.layout import Lake
from routelake.lake.parts import MEASURED_KEYS, append_part, read_part
from routelake.measure.registry import Metric, measure_instance, measure_walks
from routelake.problem.distances import Floats
from routelake.problem.errors import InputError
from routelake.study.metrics import metrics_of
from routelake.study.plan import Plan
from routelake.study.wanted import Database, count_of, state_of

_ROWS_PER_PART = 100_000
_ROWS_PER_BATCH = 1000


def measure(plan: Plan, phase: str) -> None:
    metrics = metrics_of(plan.study, plan.folder)
    for table, listed in metrics.items():
        if [metric.revision for metric in listed] != [entry[1] for entry in plan.measures[table]]:
            raise InputError("a metric was changed while the study ran; run the study again")
    with bare_connection() as database:
        listing = views.scan(plan.work, str(plan.wanted_file(phase).relative_to(plan.work)))
        database.execute(f"create view listing as from {listing}")
        database.register("members", read_part(plan.members_file))
        database.execute("""
            create table places as
            select distinct on (instance_key) instance_key, source, position
            from members semi join listing using (instance_key) order by source, position""")
        runs = views.stored(plan.lake.root, "runs")
        if absent := count_of(database, f"listing anti join {runs} using (run_key)"):
            raise InputError(f"{absent} runs went missing while the study ran; run it again")
        _measure_instances(database, plan.lake, metrics["instance_features"])
        _measure_solutions(database, plan.lake, metrics["solution_metrics"])
        write_text(plan.measured_file(phase), state_of(database, plan, phase, "listing"))


def _measure_instances(database: Database, lake: Lake, features: list[Metric]) -> None:
    _create_lacking(database, lake, "instance_features", features, "places")
    rows = database.sql("""
        select instance_key, source, position, lacks
        from lacking join places using (instance_key) order by source, position""").fetchall()
    reader = InstanceReader(lake)
    with _MeasureWriter(lake, "instance_features", features) as writer:
        for key, source, position, lacks in rows:
            values = measure_instance(reader.instance(source, position), writer.chosen(lacks))
            writer.add(lacks, [key], np.array([list(values.values())], dtype=float))


def _measure_solutions(database: Database, lake: Lake, metrics: list[Metric]) -> None:
    runs = views.stored(lake.root, "runs")
    solutions = f"""(
        select distinct solution_key from {runs} semi join listing using (run_key)
        where solution_key is not null
    )"""
    _create_lacking(database, lake, "solution_metrics", metrics, solutions)
    if not count_of(database, "lacking"):
        return
    batches = database.sql(f"""
        select source, position, lacks, solution_key, routes
        from {runs} join lacking using (solution_key) join places using (instance_key)
        order by source, position, lacks, solution_key""").to_arrow_reader(_ROWS_PER_BATCH)
    reader = InstanceReader(lake)
    with _MeasureWriter(lake, "solution_metrics", metrics) as writer:
        for batch in batches:
            columns = (batch[name].to_pylist() for name in batch.schema.names[:-1])
            rows = zip(*columns, walks_of(batch["routes"]), strict=True)
            for (source, position, lacks), alike in itertools.groupby(rows, lambda row: row[:3]):
                walks = {key: walk for *_, key, walk in alike}  # runs may share a solution
                instance, chosen = reader.instance(source, position), writer.chosen(lacks)
                writer.add(lacks, list(walks), measure_walks(instance, [*walks.values()], chosen))


def walks_of(solutions: pa.ListArray) -> Iterator[NDArray[np.int32]]:
    """`Solution.walk` of each row of routes, without making a Python number of each stop."""
    routes = solutions.flatten()
    route_ends = np.cumsum(routes.value_lengths().to_numpy())
    stops = np.insert(routes.flatten().to_numpy(), np.append(0, route_ends), 0)
    depot_visits = np.append(0, route_ends + np.arange(1, len(route_ends) + 1))
    borders = depot_visits[np.append(0, np.cumsum(solutions.value_lengths().to_numpy()))]
    return (stops[start : end + 1] for start, end in itertools.pairwise(borders.tolist()))


def _create_lacking(
    database: Database, lake: Lake, table: str, metrics: list[Metric], subjects: str
) -> None:
    """Make the table `lacking`, in which `lacks` has a 1 in the place of each metric to compute."""
    key, present = MEASURED_KEYS[table], stored_columns(database, lake.root, table)
    digits = " || ".join(
        f"if({views.quoted(column)} is null, '1', '0')" if column in present else "'1'"
        for column in _columns(metrics)
    )
    database.execute(f"""
        create or replace table lacking as
        with measured as (
            select {key}, bit_and(({digits})::bit) as lacks
            from {views.stored(lake.root, table)} group by {key}
        )
        select {key}, coalesce(measured.lacks::text, '{"1" * len(metrics)}') as lacks
        from {subjects} left join measured using ({key})
        where measured.lacks is null or bit_count(measured.lacks) > 0""")


def _columns(metrics: Sequence[Metric]) -> list[str]:
    return [views.stored_column(metric.name, metric.revision) for metric in metrics]


class _MeasureWriter:
    """Appends values in parts, with one partition for each set of metrics computed together."""

    def __init__(self, lake: Lake, table: str, metrics: list[Metric]) -> None:
        self._lake, self._table, self._metrics = lake, table, metrics
        self._keys: dict[str, list[str]] = defaultdict(list)
        self._values: dict[str, list[Floats]] = defaultdict(list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for lacks in list(self._keys):
            self._write(lacks)

    def chosen(self, lacks: str) -> list[Metric]:
        return [metric for metric, digit in zip(self._metrics, lacks, strict=True) if digit == "1"]

    def add(self, lacks: str, keys: list[str], values: Floats) -> None:
        self._keys[lacks] += keys
        self._values[lacks].append(values)
        if len(self._keys[lacks]) >= _ROWS_PER_PART:
            self._write(lacks)

    def _write(self, lacks: str) -> None:
        columns = _columns(self.chosen(lacks))
        values = dict(zip(columns, np.concatenate(self._values.pop(lacks)).T, strict=True))
        rows = pa.table({MEASURED_KEYS[self._table]: self._keys.pop(lacks), **values})
        append_part(self._lake.partition(self._table, key_of(columns)[:8]), rows)
