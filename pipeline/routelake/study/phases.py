"""Plan one phase: subtract stored runs from wanted ones, and say whether its marker still holds."""

import shutil

import pyarrow as pa

from routelake.lake import views
from routelake.lake.catalog import bare_connection
from routelake.lake.files import atomic, write_text
from routelake.lake.parts import read_part
from routelake.study.plan import Plan, Remaining
from routelake.study.publishing import publish_phase
from routelake.study.shards import freeze_shards
from routelake.study.stages import GUIDED, MODEL_FILE
from routelake.study.wanted import (
    Database,
    count_of,
    create_missing,
    create_wanted,
    estimate_seconds,
    state_of,
)


def plan_guided(plan: Plan) -> None:
    """The checkpoint that follows training, when the model's hash is known."""
    with bare_connection() as database:
        database.register("members", read_part(plan.members_file))
        database.register("imported", read_part(plan.imported_file))
        plan_phases(database, plan, [GUIDED])
    publish_phase(plan, GUIDED)
    write_text(plan.guided_marker, "")


def plan_phases(database: Database, plan: Plan, phases: list[str]) -> dict[str, Remaining]:
    """Needs the tables `members` and `imported`. A run that two phases want goes to the first."""
    variants = {
        "variant": pa.array(range(len(plan.variants)), pa.int32()),
        "experiment": pa.array([v.experiment for v in plan.variants], pa.string()),
        "label": pa.array([v.label for v in plan.variants], pa.string()),
        "solver": pa.array([v.spec.name for v in plan.variants], pa.string()),
        "revision": pa.array([v.revision for v in plan.variants], pa.string()),
        "iterations": pa.array([v.budget.iterations for v in plan.variants], pa.int64()),
    }
    database.register("variants", pa.table(variants))
    database.execute("create table claimed (run_key text)")
    return {phase: _plan_phase(database, plan, phase) for phase in phases}


def _plan_phase(database: Database, plan: Plan, phase: str) -> Remaining:
    create_wanted(database, plan, phase)
    _create_listing(database, plan, phase)
    remaining = Remaining(wanted_runs=count_of(database, "listing"))
    if runs := create_missing(database, plan):
        estimate_seconds(database, plan)
        database.execute("insert into claimed select run_key from missing")
        [totals] = database.sql("select sum(seconds), countif(is_guessed) from missing").fetchall()
        remaining = Remaining(remaining.wanted_runs, runs, *totals)

    marker, wanted_file = plan.measured_file(phase), plan.wanted_file(phase)
    awaits_model = phase == GUIDED and not plan.path("learning", MODEL_FILE).exists()
    is_current = (
        not (runs or awaits_model)
        and marker.exists()
        and wanted_file.exists()
        and marker.read_text() == state_of(database, plan, phase, "listing")
    )
    shutil.rmtree(plan.shard_file(phase, "all", "json").parent, ignore_errors=True)
    if not is_current:
        marker.unlink(missing_ok=True)
        wanted_file.unlink(missing_ok=True)
    if not (is_current or awaits_model):
        with atomic(wanted_file) as draft:
            database.sql("from listing").write_parquet(str(draft), compression="zstd")
        if runs:
            plan.save_shards(phase, freeze_shards(database, plan, phase, remaining.seconds))
    return remaining


def _create_listing(database: Database, plan: Plan, phase: str) -> None:
    """The phase's rows of `study_runs`."""
    experiments = [name for name, its_phase in plan.phase_of.items() if its_phase == phase]
    database.execute(f"""
        create or replace view listing as
        select {views.literal(plan.study.name)} as study, * from (
            select experiment, label, instance_group, instance_key, run_key
            from wanted join variants using (variant)
            union all
            select experiment, label, instance_group, instance_key, run_key
            from imported where experiment in ({", ".join(map(views.literal, experiments))})
        )""")
