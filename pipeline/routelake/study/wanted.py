"""Which runs a phase wants, and which of them the lake lacks. DuckDB does the counting."""

from collections.abc import Iterator

import duckdb
import numpy as np
import pyarrow as pa

from routelake.lake import views
from routelake.lake.keys import key_of
from routelake.study.experiment_model import StudyBudget
from routelake.study.plan import Plan
from routelake.study.variants import Variant

Database = duckdb.DuckDBPyConnection

_SECONDS_BETWEEN_RUNS = 0.002
_GUESSED_SECONDS_PER_CUSTOMER = 0.005


def members_of(database: Database, groups: list[str]) -> pa.Table:
    """The instances of some groups in order, each once."""
    listed = f"[{', '.join(map(views.literal, groups))}]"
    return database.sql(f"""
        select instance_group, instance_key, name, customers, source, position,
            reference_key, reference_fault
        from members where list_contains({listed}, instance_group)
        qualify row_number() over (
            partition by instance_key order by list_position({listed}, instance_group), position
        ) = 1
        order by list_position({listed}, instance_group), position
    """).to_arrow_table()


def create_wanted(database: Database, plan: Plan, phase: str) -> None:
    """Make the table `wanted`: a row for each run that a solver of the phase should make."""
    database.execute("""
        create or replace table wanted (
            variant integer, instance_group text, instance_key text, source text, position bigint,
            customers bigint, seed bigint, repeat integer, budget_seconds double, run_key text
        )""")
    for number, variant, members in _variants_with_members(database, plan, phase):
        identity = key_of(
            variant.spec.name,
            variant.revision,
            variant.parameters,
            variant.budget.iterations,
            plan.model_key_of(variant),
            variant.batch,
            *variant.file_keys,
        )
        database.register("chosen", members.append_column("seconds", _seconds(variant, members)))
        seeds = ", ".join("null" if seed is None else str(seed) for seed in variant.seeds)
        database.execute(f"""
            insert into wanted
            select
                {number}, instance_group, instance_key, source, position, customers, seed, repeat,
                seconds,
                md5(concat(
                    instance_key, '{identity}', seed, ' ', round(seconds * 1e6)::bigint
                ))
            from chosen, unnest([{seeds}]::bigint[]) with ordinality as seeds(seed, repeat)""")


def _variants_with_members(
    database: Database, plan: Plan, phase: str
) -> Iterator[tuple[int, Variant, pa.Table]]:
    for name, experiment in plan.study.experiments.items():
        if plan.phase_of[name] == phase:
            members = members_of(database, experiment.instances)
            for number, variant in enumerate(plan.variants):
                if variant.experiment == name:
                    yield number, variant, members


def _seconds(variant: Variant, members: pa.Table) -> pa.Array:
    budget: StudyBudget = variant.budget
    if budget.seconds is not None:
        seconds = np.full(len(members), budget.seconds)
    elif budget.seconds_per_customer is not None:
        seconds = members["customers"].to_numpy() * budget.seconds_per_customer
    elif budget.seconds_by_instance is not None:
        seconds = np.array([budget.seconds_by_instance[n] for n in members["name"].to_pylist()])
    else:
        return pa.nulls(len(members), pa.float64())
    return pa.array(seconds.round(6))


def create_missing(database: Database, plan: Plan) -> int:
    """Make the table `missing`, of wanted runs that are neither stored nor in `claimed`."""
    runs = views.stored(plan.lake.root, "runs")
    counted = "status = 'solved'" if plan.retry_failed else "true"
    database.execute(f"""
        create or replace table missing as
        select * from wanted
        anti join (select run_key from {runs} where {counted}) using (run_key)
        anti join claimed using (run_key)
        qualify row_number() over (partition by run_key order by variant, repeat) = 1""")
    return count_of(database, "missing")


def estimate_seconds(database: Database, plan: Plan) -> None:
    """Add to `missing` how long each run may take, going by the solver's runs so far."""
    database.execute(f"""
        create or replace table missing as
        with pace as (
            select
                solver, revision,
                sum(seconds) / sum(greatest(budget_iterations, 1)) as seconds_per_iteration
            from {views.stored(plan.lake.root, "runs")}
            where budget_iterations is not null and status = 'solved'
            group by solver, revision
        ),
        known as (
            select missing.*, coalesce(
                budget_seconds,
                {plan.study.jobs.seconds_per_run or "null"},
                seconds_per_iteration * greatest(iterations, 1)
            ) as known_seconds
            from missing join variants using (variant) left join pace using (solver, revision)
        )
        select
            * exclude (known_seconds),
            known_seconds is null as is_guessed,
            {_SECONDS_BETWEEN_RUNS} + coalesce(
                known_seconds, customers * {_GUESSED_SECONDS_PER_CUSTOMER}
            )::double as seconds
        from known""")


def state_of(database: Database, plan: Plan, phase: str, wanted: str) -> str:
    """A hash of what a phase asks for, and of the attempts and measurements that it has."""
    root = plan.lake.root
    attempts = views.attempts(root, "run_key, instance_key, solution_key, finished_at", wanted)
    totals = f"""
        select
            count(*),
            bit_xor(hash(run_key, finished_at)),
            countif(hash(solution_key) in (
                select hash(solution_key) from {views.stored(root, "solution_metrics")}
            )),
            countif(instance_key in (
                select instance_key from {views.stored(root, "instance_features")}
            ))
        from ({attempts})"""
    return key_of(plan.phase_keys[phase], database.sql(totals).fetchall())


def references_key(database: Database, plan: Plan) -> str:
    """A hash of the lake's best costs, where they may be the reference of the study's gaps."""
    members = views.scan(plan.work, plan.members_file.name)
    return key_of(
        database.sql(f"""
        select bit_xor(hash(instance_key, best_cost)) from (
            select instance_key, min(cost) as best_cost
            from {views.stored(plan.lake.root, "runs")}
            where instance_key in (
                select instance_key from {members} where reference_cost is null or set_name is null
            ) and run_key in (select run_key from {views.stored(plan.lake.root, "study_runs")})
            group by instance_key
        )""").fetchall()
    )


def count_of(database: Database, relation: str) -> int:
    return database.sql(f"select count(*) from {relation}").fetchall()[0][0]
