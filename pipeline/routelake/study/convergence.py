"""Findings and curves about how fast solvers improve, from the traces of their runs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from routelake.learn import statistics
from routelake.learn.statistics import Progress
from routelake.problem.distances import Floats
from routelake.study.outcomes import Outcomes
from routelake.study.standings import Claim

MOST_RUNS = 10_000
MOST_SEEDS = 10
FEWEST_INSTANCES = 30
CURVE_POINTS = 48

Sample = dict[str, dict[int, list[Progress]]]
"""By label and instance, the progress of each seed. Only solved instances are there."""

# Entrants are numbered in the order of their hashes, so the first ones are a random sample.
_SAMPLED = """
create or replace temp table sampled as
select arm, entrant, run_key, seed, cost, reference_cost, gap_percent, seconds
from trials
where entrant < $instances and seconds is not null and gap_percent is not null
qualify row_number() over (partition by arm, entrant order by seed, run_key) <= $seeds
"""

# A trace is the solver's own word. A cost below the verified result was never delivered, so it
# is left out; and the verified result itself is known at the end of the run at the latest.
_TRACES = """
with steps as (
    select
        run_key,
        least(greatest(traces.seconds, 0), sampled.seconds) as seconds,
        gap_percent + coalesce(
            100 * greatest(traces.cost - sampled.cost, 0) / nullif(reference_cost, 0), 0
        ) as gap
    from traces join sampled using (run_key)
    where isfinite(traces.cost) and traces.cost >= sampled.cost * (1 - 1e-9)
    union all
    select run_key, seconds, gap_percent from sampled
)
select arm, entrant, list(steps.seconds) as seconds, list(gap) as gaps
from steps join sampled using (run_key)
group by arm, entrant, seed, run_key
order by arm, entrant, seed, run_key
"""


def sample_progress(lake: DuckDBPyConnection, outcomes: Outcomes) -> Sample:
    """The traces of the experiment that `load_outcomes` last read; of a sample, if it is large."""
    runs = np.minimum(np.nan_to_num(outcomes.cells["runs"]), MOST_SEEDS).sum(axis=0).max(initial=1)
    instances = max(FEWEST_INSTANCES, MOST_RUNS // int(runs))
    lake.execute(_SAMPLED, {"instances": instances, "seeds": MOST_SEEDS})
    sample: Sample = {label: defaultdict(list) for label in outcomes.labels}
    for arm, entrant, seconds, gaps in zip(
        *lake.execute(_TRACES).fetchnumpy().values(), strict=True
    ):
        if outcomes.is_solved[arm, entrant]:
            order = np.argsort(seconds, kind="stable")
            progress = Progress(seconds[order], np.minimum.accumulate(gaps[order]))
            sample[outcomes.labels[arm]][int(entrant)].append(progress)
    return sample


def speed_claims(sample: Sample, pairs: list[tuple[str, str]]) -> Iterator[Claim]:
    """Time-to-target ratios. A solver that tells only its result may have had it long before."""
    is_traced = {label: _is_traced(runs) for label, runs in sample.items()}
    for label, other in pairs:
        shared = sorted(sample[label].keys() & sample[other].keys())
        if shared and is_traced[label] and is_traced[other]:
            ratios = [
                statistics.time_to_target_ratio(sample[label][entrant], sample[other][entrant])
                for entrant in shared
            ]
            estimate = statistics.geometric_mean(ratios)
            yield Claim("time_to_target_ratio", label, estimate, "time ratio", against=other)


def curve_rows(outcomes: Outcomes, sample: Sample, time_unit: str) -> Iterator[dict[str, Any]]:
    """Each solver's mean gap over time, on the same instances for all solvers and moments.

    A solver that solved under half as many as another gets no curve, or it would take most of
    the instances from the others.
    """
    scales = _seconds_per_unit(outcomes, time_unit)
    most = max(map(len, sample.values()))
    drawn = {label: runs for label, runs in sample.items() if runs and 2 * len(runs) >= most}
    shared = set.intersection(*map(set, drawn.values())) if drawn else set()
    if not (entrants := [entrant for entrant in sorted(shared) if scales[entrant] > 0]):
        return
    for label, runs in drawn.items():
        times, gaps = _curves([runs[entrant] for entrant in entrants], scales[entrants])
        for step, (time, at_time) in enumerate(zip(times, gaps.T, strict=True), start=1):
            gap = statistics.mean(at_time)
            yield {
                "label": label,
                "step": step,
                "time": float(time),
                "time_unit": time_unit,
                "gap_percent": gap.value,
                "low": gap.low,
                "high": gap.high,
                "count": gap.count,
            }


def _curves(instances: list[list[Progress]], scales: Floats) -> tuple[Floats, Floats]:
    """Moments, and a row of gaps per instance.

    They start when every run has a solution: an earlier mean would be over the easy instances.
    """
    scaled = [
        [Progress(run.seconds / scale, run.gaps) for run in runs]
        for runs, scale in zip(instances, scales, strict=True)
    ]
    start, end = (max(run.seconds[place] for runs in scaled for run in runs) for place in (0, -1))
    times = np.array([end])
    if start < end:
        times = np.geomspace(max(start, end / 10_000), end, CURVE_POINTS)
    return times, np.array([np.mean([run.at(times) for run in runs], axis=0) for runs in scaled])


def _seconds_per_unit(outcomes: Outcomes, time_unit: str) -> Floats:
    customers = outcomes.instances["customers"].astype(float)
    return {
        "seconds": np.ones_like(customers),
        "seconds per customer": customers,
        "share of the longest budget": np.nan_to_num(outcomes.cells["budget_seconds"]).max(axis=0),
    }[time_unit]


def _is_traced(instances: dict[int, list[Progress]]) -> bool:
    return any(run.gaps[0] > run.gaps[-1] for runs in instances.values() for run in runs)
