"""The last job of a study: it tidies the lake, builds the catalog and counts the failures."""

from routelake.lake import views
from routelake.lake.catalog import build_catalog
from routelake.lake.files import write_text
from routelake.lake.parts import merge_small_parts
from routelake.study.plan import Plan, Tally
from routelake.study.wanted import references_key


def close(plan: Plan) -> None:
    """Runs alone, after all other jobs, so no reader sees parts come and go."""
    merge_small_parts(plan.lake)
    build_catalog(plan.lake)
    with plan.connect() as database:
        rows = database.sql(f"""
            select label, status, count(distinct run_key)
            from study_runs join runs using (run_key)
            where study = {views.literal(plan.study.name)} and status <> 'solved'
            group by label, status order by label, status""").fetchall()
        [(runs, failed)] = database.sql(f"""
            select count(*), countif(status <> 'solved') from runs
            where run_key in (
                select run_key from study_runs where study = {views.literal(plan.study.name)}
            )""").fetchall()
        write_text(plan.references_file, references_key(database, plan))
    write_text(plan.finished_file, Tally(runs=runs, failed=failed, failures=rows).model_dump_json())
