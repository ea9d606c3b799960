"""An experiment's runs, reduced in SQL to one outcome per solver and instance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from routelake.problem.distances import Floats
from routelake.study.experiment_model import Experiment

Mask = NDArray[np.bool_]

_FEWEST_FOR_THIRDS = 6

_ENTRANTS = """
create or replace temp table entrants as
with members as (
    select instance_key, instance_group, position, name, set_name, reference_kind
    from study_instances
    where study = $study and list_contains($groups, instance_group)
    qualify row_number() over (
        partition by instance_key order by list_position($groups, instance_group), position
    ) = 1
)
select
    row_number() over (order by instance_key) - 1 as entrant,
    instance_key,
    case when count(*) over (partition by members.name) = 1 then members.name
        else format('{} ({} {})', members.name, instance_group, position) end as name,
    case when len($groups) > 1 then instance_group
        else coalesce(members.set_name, instance_group) end as set_name,
    customers,
    customers / greatest(1, coalesce(len(reference_routes), ceil(total_demand / capacity)))
        as route_size,
    members.reference_kind as published_kind,
    distances = 'exact' as has_exact_distances
from members join instances using (instance_key)
"""

_REPEATS = """
select count(*) - count(distinct instance_key)
from study_instances where study = $study and list_contains($groups, instance_group)
"""

# Costs on exact distances are published to six digits, so they may lie below the optimum.
_TRIALS = """
create or replace temp table trials as
with arms as (select unnest($labels) as label, unnest(range(len($labels))) as arm)
select
    arm, entrant, run_key, seed, hash(solution_key) as solution_hash, reference_kind,
    cost, reference_cost, gap_percent, seconds, cpu_seconds, budget_seconds,
    status = 'solved' as is_solved,
    status = 'declined' as is_declined,
    cost <= reference_cost * (1 + case
        when has_exact_distances and reference_kind != 'best in this lake' then 5e-6 else 1e-12
    end) as is_at_reference
from results join arms using (label) join entrants using (instance_key)
where study = $study and experiment = $experiment
"""

# Summing in a fixed order makes the last digits independent of how the runs are stored.
_CELLS = """
select
    arm, entrant,
    count(*) as runs,
    count(*) filter (is_solved) as solved_runs,
    count(*) filter (is_declined) as declined_runs,
    count(distinct solution_hash) filter (is_solved) as distinct_solutions,
    count(*) filter (is_at_reference) as runs_at_reference,
    count(*) filter (seconds > budget_seconds + greatest(0.05, 0.02 * budget_seconds)) as overruns,
    case when count(gap_percent) = count(*) then list_avg(list_sort(list(gap_percent))) end as gap,
    avg(seconds) filter (not is_declined) as seconds,
    avg(cpu_seconds) filter (not is_declined) as cpu_seconds,
    max(budget_seconds) filter (not is_declined) as budget_seconds
from trials
group by arm, entrant
"""

# Rivals' first seeds are timed side by side, then their second seeds, and so on.
_MIXED_CPUS = """
with timed as (
    select
        arm, entrant, if(is_declined, null, cpu_model) as cpu_model,
        row_number() over (partition by arm, entrant order by seed) as turn
    from trials join (select run_key, cpu_model from runs) using (run_key)
    where budget_seconds is not null
),
mixed as (
    from timed qualify count(distinct cpu_model) over (partition by entrant, turn) > 1
)
select own.arm, other.arm, count(distinct entrant)
from mixed as own join mixed as other using (entrant, turn)
where own.cpu_model != other.cpu_model
group by own.arm, other.arm
"""

_INSTANCES = """
select
    name, set_name, customers, route_size,
    published_kind is not null as is_published,
    coalesce(reference_kind, published_kind, '') as reference_kind
from entrants left join (
    select entrant, min(reference_kind) as reference_kind from trials group by entrant
) using (entrant)
order by entrant
"""


@dataclass(frozen=True)
class Outcomes:
    """Matrices with a row per label and a column per instance, and facts about the instances.

    `cells` has the columns of `_CELLS`, with NaN for none. A solver has a gap on an instance
    only if all its seeds solved it: the mean of the lucky ones would flatter it. `mixed_cpus`
    counts, for two arms, the instances on which they were timed on different processor models.
    """

    labels: list[str]
    cells: dict[str, Floats]
    instances: dict[str, Any]
    repeated_instances: int
    mixed_cpus: dict[tuple[int, int], int]

    @cached_property
    def arms(self) -> dict[str, int]:
        """The row of each label."""
        return {label: arm for arm, label in enumerate(self.labels)}

    @cached_property
    def is_solved(self) -> Mask:
        return np.isfinite(self.cells["gap"])

    @cached_property
    def is_kept(self) -> Mask:
        """The instances known to be solvable: those solved here, or with a published cost."""
        return self.is_solved.any(axis=0) | self.instances["is_published"]

    @cached_property
    def scopes(self) -> dict[str, Mask]:
        """All kept instances, then each set, and each third by size and by route length."""
        sets = self.instances["set_name"]
        splits = [
            {f"set: {name}": self.is_kept & (sets == name) for name in set(sets[self.is_kept])},
            self._thirds("size", self.instances["customers"]),
            self._thirds("route length", self.instances["route_size"].round(1)),
        ]
        parts = [part for split in splits if len(split) > 1 for part in sorted(split.items())]
        return {"all": self.is_kept, **dict(parts)}

    def reference(self, instances: Mask) -> str | None:
        """What the gaps on these instances are measured against."""
        kinds = set(self.instances["reference_kind"][instances])
        order = ["proven optimum", "best known", "best in this lake"]
        return " or ".join(kind for kind in order if kind in kinds) or None

    def _thirds(self, title: str, sizes: Floats) -> dict[str, Mask]:
        """Equal sizes stay together, so thirds may be uneven, or fewer than three."""
        if self.is_kept.sum() < _FEWEST_FOR_THIRDS:
            return {}
        cuts = np.quantile(sizes[self.is_kept], [1 / 3, 2 / 3], method="inverted_cdf")
        places = np.searchsorted(cuts, sizes)
        thirds = {}
        for place in np.unique(places[self.is_kept]):
            members = self.is_kept & (places == place)
            ends = dict.fromkeys([sizes[members].min(), sizes[members].max()])
            thirds[f"{title}: {' to '.join(f'{end:.10g}' for end in ends)} customers"] = members
        return thirds


def load_outcomes(
    lake: DuckDBPyConnection, study: str, name: str, experiment: Experiment
) -> Outcomes:
    """Reduce one experiment. This leaves its runs in the temporary table `trials`."""
    labels = experiment.labels
    groups = {"study": study, "groups": list(dict.fromkeys(experiment.instances))}
    lake.execute(_ENTRANTS, groups)
    lake.execute(_TRIALS, {"study": study, "experiment": name, "labels": labels})
    [(repeats,)] = lake.execute(_REPEATS, groups).fetchall()
    instances: dict[str, Any] = lake.execute(_INSTANCES).fetchnumpy()

    columns: dict[str, Any] = lake.execute(_CELLS).fetchnumpy()
    places = columns.pop("arm"), columns.pop("entrant")
    cells = {}
    for column, values in columns.items():
        cells[column] = np.full((len(labels), len(instances["customers"])), np.nan)
        cells[column][places] = np.ma.filled(values.astype(float), np.nan)
    mixed = {(own, other): count for own, other, count in lake.execute(_MIXED_CPUS).fetchall()}
    return Outcomes(labels, cells, instances, repeats, mixed)
