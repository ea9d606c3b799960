"""Instances as Parquet rows: one file per source, read back a row group at a time."""

import bisect
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from routelake.lake.files import atomic
from routelake.lake.keys import key_of
from routelake.lake.layout import Lake
from routelake.lake.tables import STORED_INSTANCES
from routelake.problem.distances import Convention, Floats
from routelake.problem.instance import Instance, Objective

if TYPE_CHECKING:  # jobs read no instance files, and need not import the readers
    from routelake.formats.sources import SourcedInstance

_NUMBERS_PER_ROW_GROUP = 100_000
_PLAIN_FIELDS = (
    "name",
    "capacity",
    "is_geographic",
    "fleet_limit",
    "fleet_minimum",
    "route_length_limit",
)


def source_file(lake: Lake, source: str) -> Path:
    return lake.partition("instances", source) / "part.parquet"


def store_instances(lake: Lake, source: str, instances: Iterable["SourcedInstance"]) -> None:
    """Write all or none, holding only a few in memory at a time."""
    with (
        atomic(source_file(lake, source)) as draft,
        pq.ParquetWriter(draft, STORED_INSTANCES, compression="zstd") as writer,
    ):
        for rows in _row_groups(source, instances):
            writer.write_table(pa.Table.from_pylist(rows, STORED_INSTANCES))


class InstanceReader:
    """Finds stored instances by source and position. Reading in that order is quickest."""

    def __init__(self, lake: Lake) -> None:
        self._lake = lake
        self._source = ""
        self._held = range(0)
        self._rows: dict[str, pa.ChunkedArray] = {}

    def instance(self, source: str, position: int) -> Instance:
        return _instance_of(self._row(source, position))

    def reference_routes(self, source: str, position: int) -> list[list[int]] | None:
        return self._row(source, position)["reference_routes"].as_py()

    def _row(self, source: str, position: int) -> dict[str, pa.Scalar]:
        if source != self._source:
            self._source, self._held = source, range(0)
            self._file = pq.ParquetFile(source_file(self._lake, source))
            groups = map(self._file.metadata.row_group, range(self._file.num_row_groups))
            self._starts = [0, *itertools.accumulate(group.num_rows for group in groups)]
        if position not in self._held:
            group = bisect.bisect_right(self._starts, position) - 1
            rows = self._file.read_row_group(group, use_threads=False)
            self._rows = dict(zip(rows.column_names, rows.columns, strict=True))
            self._held = range(*self._starts[group : group + 2])
        return {name: column[position - self._held.start] for name, column in self._rows.items()}


def _row_groups(source: str, instances: Iterable["SourcedInstance"]) -> Iterator[list[dict]]:
    rows, numbers = [], 0
    for position, sourced in enumerate(instances):
        rows.append(_row_of(sourced) | {"source": source, "position": position})
        nodes = len(sourced.instance.demands)
        numbers += 3 * nodes if sourced.instance.matrix is None else nodes * nodes
        if numbers >= _NUMBERS_PER_ROW_GROUP:
            yield rows
            rows, numbers = [], 0
    if rows:
        yield rows


def _row_of(sourced: "SourcedInstance") -> dict[str, Any]:
    instance, reference = sourced.instance, sourced.reference
    row = {name: getattr(instance, name) for name in _PLAIN_FIELDS} | {
        "instance_key": instance.key,
        "set_name": sourced.set_name,
        "origin": sourced.origin,
        "customers": instance.customer_count,
        "total_demand": float(instance.demands.sum()),
        "distances": str(instance.distances),
        "objective": str(instance.objective),
        "demands": instance.demands,
        "service_times": instance.service_times,
        "matrix": None if instance.matrix is None else instance.matrix.ravel(),
        "ids": instance.ids,
    }
    if instance.coordinates is not None:
        row["x"], row["y"] = instance.coordinates.T
    if instance.time_windows is not None:
        row["earliest"], row["latest"] = instance.time_windows.T
    if reference is not None:
        routes = reference.solution and reference.solution.routes
        row |= {
            "reference_cost": reference.cost,
            "reference_kind": str(reference.kind),
            "reference_fault": reference.fault,
            "reference_routes": routes,
            "reference_key": key_of(routes, reference.fault),
        }
    return row


def _instance_of(row: dict[str, pa.Scalar]) -> Instance:
    def array(name: str) -> Floats | None:
        # A copy, because kernels are compiled for arrays that can be written to.
        return np.array(row[name].values) if row[name].is_valid else None

    def pairs(first: str, second: str) -> Floats | None:
        return (
            np.column_stack([row[first].values, row[second].values])
            if row[first].is_valid
            else None
        )

    demands, matrix, ids = np.array(row["demands"].values), array("matrix"), row["ids"].as_py()
    return Instance(
        **{name: row[name].as_py() for name in _PLAIN_FIELDS},
        demands=demands,
        distances=Convention(row["distances"].as_py()),
        objective=Objective(row["objective"].as_py()),
        coordinates=pairs("x", "y"),
        matrix=None if matrix is None else matrix.reshape(len(demands), -1),
        service_times=array("service_times"),
        time_windows=pairs("earliest", "latest"),
        ids=None if ids is None else tuple(ids),
    )
