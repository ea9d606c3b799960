"""The views of a lake, in memory, holding runs whose outcomes a test dictates."""

from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from routelake.lake.catalog import TABLES
from routelake.lake.views import shared_views
from routelake.problem.distances import Convention
from routelake.problem.instance import Instance
from routelake.report.findings import Findings
from routelake.study.comparison import compare_study
from routelake.study.model import Study


class ScriptedLake:
    """One study `s` with one experiment `e`. Published costs are 100, so cost 103 is a 3% gap."""

    def __init__(self, labels, groups=("g",), **experiment):
        self.study = Study.model_validate(
            {
                "name": "s",
                "instances": {group: {"files": "unused"} for group in groups},
                "experiments": {
                    "e": {
                        "instances": list(groups),
                        "solvers": [{"name": "any", "label": label} for label in labels],
                        "budget": {"seconds": 10},
                        **experiment,
                    }
                },
            }
        )
        self.rows = {name: [] for name in TABLES if name != "results"}
        self._instances = []

    def instance(self, group="g", customers=4, routes=2, reference=100, name=None, **columns):
        """Add an instance, and give its number."""
        number = len(self._instances)
        instance = Instance(
            name=name or f"i{number}",
            demands=np.r_[0.0, np.ones(customers)],
            capacity=customers / routes,
            distances=Convention.ROUND,
            coordinates=np.random.default_rng(number).random((customers + 1, 2)),
        )
        self._instances.append((instance, group))
        row = {
            "study": "s",
            "instance_group": group,
            "position": number,
            "instance_key": instance.key,
            "name": instance.name,
            "customers": customers,
            "capacity": instance.capacity,
            "total_demand": customers,
            "distances": "round",
            "set_name": reference and group,
            "reference_cost": reference,
            "reference_kind": reference and "best known",
            "is_repeat": False,
        }
        self.add("instances", **row | columns)
        self.add("study_instances", **row | columns)
        return number

    def run(self, label, instance, outcome, trace=(), **columns):
        """Add a run. Its outcome is a cost or a status, and its trace (seconds, cost) pairs."""
        instance, group = self._instances[instance]
        key = f"run{len(self.rows['runs']):06}"
        keys = {"run_key": key, "instance_key": instance.key}
        self.add("study_runs", study="s", experiment="e", label=label, instance_group=group, **keys)
        row = {
            "seed": len(self.rows["runs"]),
            "budget_seconds": 10,
            "seconds": 10,
            "cpu_seconds": 10,
        }
        if isinstance(outcome, str):
            row |= {"status": outcome, "reason": f"because {outcome}"}
        else:
            row |= {"status": "solved", "cost": outcome, "solution_key": key}
            row |= {"routes": [[1, 2], list(range(3, instance.customer_count + 1))]}
        self.add("runs", **keys | row | columns)
        for seconds, cost in trace:
            self.add("traces", run_key=key, seconds=seconds, cost=cost)
        return key

    def table(self, **outcomes):
        """Add an instance per position in each label's list, and a run per outcome."""
        for row in zip(*outcomes.values(), strict=True):
            instance = self.instance()
            for label, outcome in zip(outcomes, row, strict=True):
                self.run(label, instance, outcome)
        return self

    def add(self, table, **row):
        self.rows[table].append(row)

    def instances(self, keys):
        return [instance for instance, _ in self._instances if instance.key in keys]

    def compared(self):
        """A connection to all views, after the comparison stage."""
        lake = duckdb.connect(config={"threads": 1})
        for name, rows in self.rows.items():
            self._load(lake, name, rows)
        lake.execute(f"create view results as {shared_views(Path())['results']}")
        made = compare_study(lake, self.study)
        for name, rows in zip(["findings", "convergence"], made, strict=True):
            self._load(lake, name, self.rows[name] + [row | {"study": "s"} for row in rows])
        return lake

    def findings(self):
        return Findings.load(self.compared(), "s")

    @staticmethod
    def _load(lake, name, rows):
        lake.register(name, pa.Table.from_pylist(rows, TABLES[name].schema))
