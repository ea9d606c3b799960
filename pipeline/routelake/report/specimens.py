"""A good and a worse solution of one instance, side by side."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from routelake.problem.instance import Instance
from routelake.problem.solution import Solution
from routelake.report.findings import counted
from routelake.report.outline import Outline
from routelake.report.picture import Picture
from routelake.report.route_map import route_map
from routelake.report.tables import Cell, TextTable

InstanceSource = Callable[[list[str]], Iterable[Instance]]

_TRAINING_PAIRS = """
select
    instance_key,
    arg_min((run_key, label), (gap_percent, run_key, label)) filter (is_good) as good,
    arg_max((run_key, label), (gap_percent, run_key, label)) filter (not is_good) as worse,
    max(gap_percent) filter (not is_good) - min(gap_percent) filter (is_good) as spread
from training_sets
where study = $study and training_set = $name
group by instance_key
having spread > 0
"""

# Sampling by key keeps the pairs' state small in a lake with a million instances.
_RESULT_PAIRS = """
select
    instance_key,
    arg_min((run_key, label), (gap_percent, run_key, label)) as good,
    arg_max((run_key, label), (gap_percent, run_key, label)) as worse,
    max(gap_percent) - min(gap_percent) as spread
from results semi join (
    select distinct instance_key from study_runs
    where study = $study and experiment = $name order by instance_key limit 1000
) using (instance_key)
where study = $study and experiment = $name and gap_percent is not null
group by instance_key
"""

# A typical pair, not the most striking one. Several, since some may lack coordinates.
_TYPICAL = """
select instance_key, good, worse from ({pairs})
order by
    spread < 1e-9,
    abs(spread - median(spread) filter (spread >= 1e-9) over ()),
    instance_key
limit 10
"""

_RUNS = "select run_key, routes, cost from runs where run_key in (?, ?)"


@dataclass(frozen=True)
class Specimens:
    """The maps, and the metrics of the solutions on them."""

    introduction: str
    pictures: list[Picture]
    metrics: TextTable


def find_specimens(
    lake: DuckDBPyConnection, outline: Outline, instances: InstanceSource
) -> Specimens | None:
    """A pair that a model learnt from, or else the best and worst runs on an instance.

    Where the runs of every instance cost the same there is one map; without coordinates, none.
    """
    sources = [(_TRAINING_PAIRS, name) for name in outline.training_sets]
    rivals_first = sorted(outline.experiments, key=lambda experiment: not experiment.pairs)
    sources += [(_RESULT_PAIRS, experiment.name) for experiment in rivals_first]
    for pairs, name in sources:
        query = _TYPICAL.format(pairs=pairs)
        rows = lake.execute(query, {"study": outline.name, "name": name}).fetchall()
        found = {instance.key: instance for instance in instances([row[0] for row in rows])}
        for key, good, worse in rows:
            if found[key].plane is not None:
                origin = "training set" if pairs is _TRAINING_PAIRS else "experiment"
                return _specimens(lake, outline, found[key], [good, worse], f"the {origin} {name}")
    return None


def _specimens(
    lake: DuckDBPyConnection,
    outline: Outline,
    instance: Instance,
    pair: list[tuple[str, str]],
    origin: str,
) -> Specimens:
    assert instance.plane is not None
    keys = [key for key, _ in pair]
    runs = {row[0]: row[1:] for row in lake.execute(_RUNS, keys).fetchall()}
    good_cost, worse_cost = (runs[key][1] for key in keys)
    facts = f"{counted(instance.customer_count, 'customer')}, {instance.distances} distances"
    introduction = f"{instance.name} ({facts}), from {origin}. "
    if worse_cost > good_cost:
        titles = ["Good", "Worse"]
        introduction += "The difference in cost is typical of the instances that have one."
    else:
        titles = ["Solution"]
        introduction += "No run found a worse solution to set beside this one."

    pictures = []
    for title, (key, label) in zip(titles, pair, strict=False):
        routes, cost = runs[key]
        excess = f", {cost / good_cost - 1:.2%} more" if cost > good_cost > 0 else ""
        caption = f"By {label}: {counted(len(routes), 'route')}, cost {cost:,.8g}{excess}."
        pictures.append(Picture.of(route_map(instance.plane, Solution.of(routes)), title, caption))
    return Specimens(introduction, pictures, _metrics(lake, outline, keys[: len(titles)], titles))


def _metrics(
    lake: DuckDBPyConnection, outline: Outline, keys: list[str], titles: list[str]
) -> TextTable:
    query = "select * from solution_metrics where run_key in (?, ?)"
    measured = lake.sql(query, params=[keys[0], keys[-1]]).to_arrow_table().to_pylist()
    values: dict[str, dict[str, Any]] = {row["run_key"]: row for row in measured}
    rows = []
    for name, meaning in outline.meanings.items():
        numbers = [values.get(key, {}).get(name) for key in keys]
        if None not in numbers:
            rows.append([Cell(name, meaning), *(Cell(f"{n:,.5g}") for n in numbers)])
    return TextTable("Metrics of the routes shown", "", ["Metric", *titles], rows)
