"""Choose the solutions of a training set with SQL, and count what is left out.

The SQL runs in a database of its own, which holds only the study's training runs and their
metrics. So a user's query depends on nothing that the stage's hash does not cover, and it can be
tried on empty tables before any solving.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from routelake.formats.text import read_text
from routelake.lake.table import FLAG, INTEGER, REAL, TEXT
from routelake.lake.views import quoted
from routelake.measure.registry import INSTANCE_FEATURES, SOLUTION_METRICS
from routelake.problem.distances import Floats
from routelake.problem.errors import InputError
from routelake.study.learning_model import TrainingSet
from routelake.study.locator import workflow_root
from routelake.study.model import Study

SQL_FILES = ("candidates", "rivals", "pairs", "good_solutions", "examples")

CANDIDATES = pa.schema(
    dict.fromkeys(["run_key", "instance_key", "instance", "instance_group"], TEXT)
    | {"customers": INTEGER, "label": TEXT, "solver": TEXT, "seed": INTEGER, "cost": REAL}
    | {"route_count": INTEGER, "shape_key": TEXT, "gap_percent": REAL, "is_best": FLAG}
)


@dataclass(frozen=True)
class Pool:
    """A study's solved training runs, their metrics, and the instances that were to be solved."""

    members: pa.Table
    candidates: pa.Table
    solution_metrics: pa.Table
    instance_features: pa.Table


@dataclass(frozen=True)
class Selection:
    """A training set's solutions, and an account of the rest.

    `examples` has the columns of `examples.sql`, and `dropped` counts instances by reason.
    """

    examples: pa.Table
    dropped: dict[str, int]
    duplicates: int

    def column(self, name: str) -> np.ndarray:
        return self.examples[name].to_numpy()

    def is_of_instance(self, feature: str) -> bool:
        return self.examples["features"].type.get_field_index(feature) >= 0

    def feature(self, name: str) -> Floats:
        """A metric's or instance feature's values, with NaN for null."""
        holder = self.examples["features" if self.is_of_instance(name) else "metrics"]
        return holder.combine_chunks().flatten()[holder.type.get_field_index(name)].to_numpy(False)


def sql_file(name: str) -> str:
    return (workflow_root() / "workflow" / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def load_pool(lake: DuckDBPyConnection, study: Study) -> Pool:
    """Read all that the training sets of a study choose from."""
    assert study.learning is not None
    experiments = study.training_experiments
    groups = [group for name in experiments for group in study.experiments[name].instances]
    members = """
        select distinct instance_key, instance_group from study_instances
        where study = ? and list_contains(?, instance_group)"""
    settings = {"experiments": experiments, "good_gap": study.learning.good_gap}
    candidates = _fetch(lake, sql_file("candidates"), settings | {"study": study.name})
    lake.register("training_runs", candidates)
    measured = [
        f"select {key}, {', '.join(map(quoted, names))} from {view}"
        f" semi join training_runs using ({key})"
        for view, key, names in _measures(study)
    ]
    return Pool(
        _fetch(lake, members, [study.name, groups]),
        candidates.cast(CANDIDATES),
        *(_fetch(lake, query) for query in measured),
    )


def empty_pool(study: Study) -> Pool:
    """A pool with all the columns and no rows."""
    members = pa.schema({"instance_key": TEXT, "instance_group": TEXT})
    measured = [
        pa.schema({key: TEXT} | dict.fromkeys(names, REAL)) for _, key, names in _measures(study)
    ]
    return Pool(*(schema.empty_table() for schema in (members, CANDIDATES, *measured)))


def select_pairs(pool: Pool, recipe: TrainingSet) -> Selection:
    """A good and a worse solution of each instance that has both."""
    settings = {"lowest_gap": recipe.gap[0], "highest_gap": recipe.gap[1]}
    rules = {"worse": recipe.worse, "equal_routes": recipe.equal_routes}
    with _database(pool, recipe.instances) as database:
        database.register("rivals", _fetch(database, sql_file("rivals"), settings | rules))
        hurdles = _GOOD_HURDLES | {
            "no worse solution in the gap band": "rivals",
            "no worse solution with as many routes": "rivals where is_eligible",
        }
        return _selection(database, _fetch(database, sql_file("pairs")), hurdles)


def select_good(pool: Pool, most_customers: int) -> Selection:
    """The good solution of each instance, until they have so many customers."""
    with _database(pool, None) as database:
        chosen = _fetch(database, sql_file("good_solutions"), {"most_customers": most_customers})
        return _selection(database, chosen, _GOOD_HURDLES | {"past most_customers": _CHOSEN})


def select_own(pool: Pool, groups: Sequence[str] | None, file: Path) -> Selection:
    """The solutions that a user's query labels."""
    sql = read_text(file)
    with _database(pool, groups) as database:
        try:
            kinds = [statement.type for statement in database.extract_statements(sql)]
            if kinds != [duckdb.StatementType.SELECT]:
                raise InputError("training SQL must be one select statement", file)
            chosen = _fetch(database, sql)
        except duckdb.Error as error:
            raise InputError(str(error).strip(), file) from None
        chosen = chosen.rename_columns([name.lower() for name in chosen.column_names])
        if cause := _fault_in(chosen, database):
            raise InputError(cause, file)
        hurdles = {"no solved run": "candidates", "not chosen by the SQL": _CHOSEN}
        selection = _selection(database, chosen, hurdles)
    if selection.column("is_contradicted").any():
        raise InputError("it calls one solution both good and worse; see shape_key", file)
    return selection


_CHOSEN = "chosen join candidates using (run_key)"
_GOOD_HURDLES = {
    "no solved run": "candidates",
    "no solution near the published cost": "candidates where is_best",
}


def _measures(study: Study) -> list[tuple[str, str, Iterable[str]]]:
    return [
        ("solution_metrics", "run_key", [*SOLUTION_METRICS, *study.metrics]),
        ("instance_features", "instance_key", [*INSTANCE_FEATURES, *study.features]),
    ]


@contextmanager
def _database(pool: Pool, groups: Sequence[str] | None) -> Iterator[DuckDBPyConnection]:
    closed = {"enable_external_access": False, "python_enable_replacements": False}
    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as database:
        for name, table in vars(pool).items():
            if groups and "instance_group" in table.column_names:
                table = table.filter(np.isin(table["instance_group"].to_numpy(), groups))
            database.register(name, table)
        for setting, value in closed.items():
            database.execute(f"set {setting} = {value}")
        database.sql("select setseed(0)").fetchall()
        yield database


def _fetch(database: DuckDBPyConnection, sql: str, settings: object = None) -> pa.Table:
    return database.sql(sql, params=settings).to_arrow_table()


def _fault_in(chosen: pa.Table, database: DuckDBPyConnection) -> str | None:
    if sorted(chosen.column_names) != ["is_good", "run_key"]:
        return (
            f"it must select run_key and is_good alone, not {', '.join(chosen.column_names)}. "
            "Features come from the study's metrics, so cost, gap, solver and time are never one"
        )
    if (chosen["run_key"].type, chosen["is_good"].type) != (TEXT, FLAG):
        return "run_key must be text, and is_good true or false"
    if chosen["is_good"].null_count:
        return "is_good is null in some rows; leave those out"
    database.register("chosen", chosen)
    strangers = database.sql("from chosen anti join candidates using (run_key) limit 1").fetchall()
    return "it selects a run_key that is not among the candidates" if strangers else None


def _selection(
    database: DuckDBPyConnection, chosen: pa.Table, hurdles: dict[str, str]
) -> Selection:
    """`hurdles` gives, for each reason to drop an instance, the rows of those that pass it."""
    database.register("chosen", chosen)

    def count(what: str, rows: str) -> int:
        return database.sql(f"select count(distinct {what}) from {rows}").fetchall()[0][0]

    passed = [count("instance_key", rows) for rows in ["members", *hurdles.values()]]
    return Selection(
        examples=_fetch(database, sql_file("examples")),
        dropped=dict(zip(hurdles, (-np.diff(passed)).tolist(), strict=True)),
        duplicates=count("run_key", "candidates") - count("shape_key", "candidates"),
    )
