"""The SQL of each view: stored rows that some study wants, once each."""

import glob
from pathlib import Path

from routelake.lake.layout import StudyRecord
from routelake.lake.stage_tables import STAGE_TABLES
from routelake.lake.table import Table
from routelake.lake.tables import INSTANCES, RESULTS, RUNS, STUDY_INSTANCES, STUDY_RUNS

PREFERENCE = "status = 'solved' desc, if(status = 'solved', finished_at, null), finished_at desc"
"""Which of several attempts with one key counts: the first solved, or else the last failed."""

# A published cost stands even when beaten; a user's own solution file does not.
_LAKE_IS_BEST = "reference_cost is null or (set_name is null and best_cost < reference_cost)"


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def stored_column(name: str, revision: str) -> str:
    """A metric's column in the files, where NaN is undefined and null is not computed."""
    return f"{name}@{revision}"


def scan(root: Path, pattern: str, options: str = "") -> str:
    # Hive keys stay off, or a lake under a folder named `seed=1` would get that seed in each row.
    files = literal(str(Path(glob.escape(str(root))) / pattern))
    return f"read_parquet({files}, hive_partitioning = false{options})"


def stored(root: Path, table: str, options: str = "") -> str:
    """All stored rows of a table, wanted or not, and perhaps repeated."""
    has_varying_columns = table in ("solution_metrics", "instance_features")
    options += ", union_by_name = true" if has_varying_columns else ""
    return scan(root, f"tables/{table}/*/*.parquet", options)


def attempts(root: Path, columns: str, wanted: str) -> str:
    """The attempt that counts for each `run_key` in the relation `wanted`."""
    # Repeats are rare, so only they go through the sort, which would be slow for all rows.
    runs = stored(root, "runs")
    return f"""
        with repeated as materialized (
            select hash(run_key) as mark from {runs} group by mark having count(*) > 1
        )
        select {columns} from (
            select * from {runs} anti join repeated on hash(run_key) = mark
            union all
            (
                select * from {runs} semi join repeated on hash(run_key) = mark
                qualify row_number() over (partition by run_key order by {PREFERENCE}) = 1
            )
        ) semi join {wanted} using (run_key)"""


def shared_views(root: Path) -> dict[str, str]:
    """The views over instances and runs, each after those that it reads."""
    traced = attempts(root, "run_key, trace", "study_runs")
    return {
        "study_instances": f"""
            select {_names(STUDY_INSTANCES)} from {stored(root, "study_instances")}""",
        "study_runs": f"select {_names(STUDY_RUNS)} from {stored(root, 'study_runs')}",
        "instances": f"""
            with chosen as (
                select distinct on (instance_key) source, position from study_instances
                order by reference_cost is null, study, instance_group, position
            )
            select {_names(INSTANCES)} from {stored(root, "instances")}
            semi join chosen using (source, position)""",
        "runs": attempts(root, _names(RUNS), "study_runs"),
        "traces": f"""
            select run_key, step, point.seconds, point.iteration, point.cost from (
                select run_key, generate_subscripts(trace, 1) as step, unnest(trace) as point
                from ({traced})
            )""",
        "results": f"""
            with best as (
                select instance_key, min(cost) as best_cost from runs group by instance_key
            ),
            members as (
                select
                    study, instance_group, instance_key, name as instance, set_name, customers,
                    if({_LAKE_IS_BEST}, best_cost, reference_cost) as reference_cost,
                    if({_LAKE_IS_BEST}, 'best in this lake', reference_kind) as reference_kind
                from study_instances left join best using (instance_key)
                where not is_repeat
            )
            select {_names(RESULTS)} from (
                select *, if(
                    cost = reference_cost, 0, 100 * (cost / nullif(reference_cost, 0) - 1)
                ) as gap_percent
                from study_runs
                join runs using (run_key, instance_key)
                join members using (study, instance_group, instance_key)
            )""",
    }


def measure_view(root: Path, table: Table, key: str, columns: dict[str, str | None]) -> str:
    """One column per metric. `columns` gives each one's stored column, if it has one yet."""
    values = [
        f"nullif(max({quoted(column)}), 'nan'::double)" if column else "null::double"
        for column in columns.values()
    ]
    named = [f"{value} as {quoted(name)}" for value, name in zip(values, columns, strict=True)]
    subjects = {"solution_key": "runs", "instance_key": "instances"}[key]
    return f"""
        with measured as (
            select {", ".join([key, *named])} from {stored(root, table.name)} group by {key}
        )
        select {", ".join([_names(table), *map(quoted, columns)])}
        from (select {_names(table)} from {subjects}) join measured using ({key})"""


def stage_views(root: Path, records: list[StudyRecord]) -> dict[str, str]:
    """Each stage table, from the folders of each study's latest run."""
    current = [f"{record.name}/{folder}" for record in records for folder in record.stages]
    folder = "regexp_extract(filename, '=([^/]+/[^/]+)/[^/]+$', 1)"
    options = ", union_by_name = true, filename = true"
    return {
        table.name: f"""
            select {_names(table)} from {scan(root, f"stages/*/*/{table.name}.parquet", options)}
            where {folder} in ({", ".join(map(literal, ["", *current]))})"""
        for table in STAGE_TABLES
    }


def _names(table: Table) -> str:
    return ", ".join(map(quoted, table.schema.names))
