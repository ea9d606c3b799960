"""Why runs gave no solution, and what was wrong with published ones."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from routelake.report.findings import counted

MOST_KINDS = 40
_LONGEST_REASON = 2000
_VERBS = {
    "no-solution": "found no solution",
    "infeasible": "gave infeasible routes",
    "timed-out": "timed out",
}

# Reasons that differ only in their numbers are of one kind. Every solver's commonest kind comes
# before any solver's second, so that one noisy solver does not hide the others.
_FAILED_RUNS = f"""
with failed as (
    select run_key, status, left(reason, {_LONGEST_REASON}) as reason from runs
    where status != 'solved'
),
kinds as (
    select
        experiment, label, status, count(*) as runs,
        arg_min((name, reason), (name, run_key)) as example
    from study_runs
    join failed using (run_key)
    join study_instances using (study, instance_group, instance_key)
    where study = ? and not is_repeat
    group by
        experiment, label, status,
        regexp_replace(left(split_part(reason, chr(10), 1), 60), '[0-9][0-9.,]*', '', 'g')
)
select experiment, label, status, runs, example, count(*) over () from kinds
order by
    row_number() over (partition by experiment, label order by runs desc, example),
    runs desc, experiment, label
limit {MOST_KINDS}
"""

_FAULTY_REFERENCES = """
select instance_group, count(*), arg_min((name, reference_fault), name)
from study_instances
where study = ? and reference_fault is not null
group by instance_group
order by instance_group
"""


@dataclass(frozen=True)
class Failure:
    """A kind of failure, and one case of it."""

    summary: str
    instance: str
    reason: str


def find_failures(lake: DuckDBPyConnection, study: str) -> tuple[list[Failure], int]:
    """The commonest kinds, and how many more there are."""
    rows = lake.execute(_FAILED_RUNS, [study]).fetchall()
    failures = [
        Failure(
            f"{label}, in {experiment}: {counted(runs, 'run')} {_VERBS.get(status, status)}",
            *example,
        )
        for experiment, label, status, runs, example, _ in rows
    ]
    failures += [
        Failure(f"{group}: {counted(number, 'published solution')} set aside as faulty", *example)
        for group, number, example in lake.execute(_FAULTY_REFERENCES, [study]).fetchall()
    ]
    return failures, rows[0][-1] - len(rows) if rows else 0
