"""Small studies for tests, and the comparison of two lakes."""

import subprocess
import sys
from collections import Counter

import yaml

from routelake.lake.catalog import TABLES, connect
from routelake.lake.layout import Lake
from routelake.study import closing, comparison, measuring, publishing, solving
from routelake.study.session import planned

ROUTELAKE = [sys.executable, "-c", "from routelake.cli.main import main; main()"]

TIME_AND_MACHINE_COLUMNS = {
    *("seconds", "cpu_seconds", "finished_at", "versions", "cpu_model"),
    *("reason", "source"),  # these two depend on paths
}
ROWS_WITHOUT_TIMES = {
    "convergence": "false",
    "findings": "coalesce(unit, '') not in ('seconds', 'time ratio')",
}

OWN_CODE = '''
import random
import time
from pathlib import Path

from routelake.problem.solution import Solution
from routelake.solvers.contract import Answer, Solver, Trait

HERE = Path(__file__).parent


def note(words):
    with (HERE / "calls.log").open("a") as log:
        print(words, file=log)


def shuffled(instance, seed, iterations, seconds, stops=2, pause=0):
    """Random routes, which fit because the test instances have demands of one."""
    note("solve")
    time.sleep(pause)
    order = list(range(1, instance.customer_count + 1))
    random.Random(seed).shuffle(order)
    return [order[at : at + stops] for at in range(0, len(order), stops)]


def singles(instance, iterations, seconds):
    note("solve")
    return [[customer] for customer in range(1, instance.customer_count + 1)]


def fragile(instance, seed, iterations):
    if seed == 2 and not (HERE / "mended").exists():
        note("solve")
        raise RuntimeError("out of licences")
    return shuffled(instance, seed, iterations, None)


def _follow_model(instance, request, parameters):
    return Answer(Solution.of(shuffled(instance, request.model.read_text(), None, None)))


GUIDED = Solver("", "", "", _follow_model, frozenset(Trait), needs_model=True)


def route_count(instance, solution):
    note("route_count")
    return len(solution.routes)


def nothing(instance, solution):
    note("nothing")


def size(instance):
    note("size")
    return instance.customer_count
'''

SHUFFLED = {"name": "shuffled", "function": "own:shuffled"}
SINGLES = {"name": "singles", "function": "own:singles"}
GUIDED = {"name": "guided", "function": "own:GUIDED"}
FRAGILE = {"name": "fragile", "function": "own:fragile"}


def group(count, **more):
    return {"generate": "uchoa", "customers": 8, "demand": 1, "count": count} | more


def tables_of(folder):
    """Every view as a multiset of rows, without times and machine columns."""
    tables = {}
    with connect(Lake.open(folder), is_job=True) as lake:
        for name in TABLES:
            kept = [
                c for c in lake.sql(f"from {name}").columns if c not in TIME_AND_MACHINE_COLUMNS
            ]
            columns = ", ".join(f'"{column}"' for column in kept)
            query = f"select {columns} from {name} where {ROWS_WITHOUT_TIMES.get(name, 'true')}"
            tables[name] = Counter(map(repr, lake.sql(query).to_arrow_table().to_pylist()))
    return tables


def assert_same_tables(one, other):
    ours, theirs = tables_of(one), tables_of(other)
    assert ours["runs"], "two empty lakes prove nothing"
    for name, rows in ours.items():
        differences = [*(rows - theirs[name])][:2], [*(theirs[name] - rows)][:2]
        assert differences == ([], []), f"{name} differs: {differences}"


class Bench:
    """A folder with a user's code, a study and a lake."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.lake, self.file = folder, folder / "lake", folder / "study.yaml"
        self.news = []
        (folder / "own.py").write_text(OWN_CODE)

    def write(self, count=3, seeds=2, solvers=(SHUFFLED,), budget=None, batch=None, **sections):
        experiment = {"instances": "few", "solvers": list(solvers), "seeds": seeds}
        experiment |= {"budget": budget or {"iterations": 1}, "batch": batch}
        study = {"instances": {"few": group(count)}, "experiments": {"trial": experiment}}
        self.file.write_text(yaml.safe_dump(study | sections, sort_keys=False), encoding="utf-8")
        return self

    def planned(self, cores=1, retry_failed=False):
        options = {"retry_failed": retry_failed, "cores": cores, "tell": self.news.append}
        return planned(self.file, self.lake, **options)

    def plan(self, **options):
        with self.planned(**options) as (plan, _):
            return plan

    def run(self, **options):
        """The workflow's jobs but for the report, in this process, which is far quicker."""
        with self.planned(**options) as (plan, _):
            publishing.publish(plan)
            for phase in plan.phase_keys:
                for shard in plan.shards(phase):
                    solving.solve(plan, phase, shard)
                if not plan.measured_file(phase).exists():
                    measuring.measure(plan, phase)
            comparison.compare(plan)
            closing.close(plan)
        return self.calls()

    def command(self, *arguments):
        """The real command, with Snakemake."""
        words = [*ROUTELAKE, *map(str, arguments)]
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)

    def calls(self):
        """How often the user's functions were called since the last look."""
        log = self.folder / "calls.log"
        calls = Counter(log.read_text().split() if log.exists() else [])
        log.unlink(missing_ok=True)
        return calls

    def rows(self, query):
        with connect(Lake.open(self.lake), is_job=True) as lake:
            return lake.sql(query).fetchall()

    def count(self, relation):
        return self.rows(f"select count(*) from {relation}")[0][0]
