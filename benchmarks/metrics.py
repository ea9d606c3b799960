"""CPU time of the solution metrics and of edge inference: `python benchmarks/metrics.py`."""

import runpy
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import routelake
from routelake.generate.uchoa import generate
from routelake.measure.edge_features import candidate_edges, surroundings_of
from routelake.measure.registry import measure_instance, measure_solution
from routelake.models.edge_model import EdgeModel
from routelake.solvers.attempt import attempt
from routelake.solvers.contract import Budget, Request
from routelake.solvers.registry import find_solver
from routelake.study.measuring import measure
from routelake.study.plan import Plan
from routelake.study.stored_models import edge_model_path

NAIVE = runpy.run_path(str(Path(__file__).parents[1] / "tests/measure/naive_metrics.py"))

STUDY = """
instances:
  hundreds: {generate: uchoa, customers: 100, count: 200}
experiments:
  many: {instances: hundreds, solvers: routelake, seeds: 25, budget: {iterations: 300}}
learning: {experiments: many, training_sets: {}, folds: 2}
"""


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of a few runs, which leaves out compilation."""
    return min(timeit.repeat(work, number=1, repeat=repeats, timer=time.process_time))


def time_lake(lake: Path) -> None:
    """The whole measuring job: find what is lacking, read routes and instances, write Parquet."""
    plan = Plan.load(lake / "work" / "metrics" / "plan.json")
    counting = "select count(distinct solution_key) from runs"
    count = routelake.sql(counting, lake=lake)[0][0].as_py()

    def measure_afresh() -> None:
        for part in lake.glob("tables/solution_metrics/*/part-*.parquet"):
            part.unlink()
        measure(plan, "training")

    each = cpu_seconds(measure_afresh) / count
    print(
        f"S1-S10 through the lake, {count:,} solutions of 100 customers: {each * 1e6:.0f} µs each"
    )


def time_sizes(model: EdgeModel) -> None:
    print("customers  S1-S10 ms  µs/customer  naive/ours  I1-I8 ms  edge model µs/edge")
    savings = find_solver("cw64-ps")
    for customers in (100, 300, 3000, 30_000):
        instance = generate(customers, 0, 0, depot=2, layout=3, demand=2, route_size=3)
        request = Request(Budget(iterations=0))
        solution = attempt(savings, instance, request, savings.parameters()).solution
        ours = cpu_seconds(partial(measure_solution, instance, solution), 9)
        naive = partial(NAIVE["solution_metrics"], instance, solution)
        ratio = f"{cpu_seconds(naive) / ours:.0f}" if customers <= 300 else "-"
        features = cpu_seconds(partial(measure_instance, instance), 2)
        tails, heads = candidate_edges(surroundings_of(instance))
        inference = cpu_seconds(partial(model.probabilities, instance, tails, heads), 2)
        print(
            f"{customers:9,}  {ours * 1e3:9.2f}  {ours / customers * 1e6:11.2f}  {ratio:>10}"
            f"  {features * 1e3:8.1f}  {inference / len(tails) * 1e6:18.2f}"
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        study, lake = Path(folder) / "metrics.yaml", Path(folder) / "lake"
        study.write_text(STUDY)
        routelake.run(study, lake=lake, snakemake_arguments=["--until", "learn"])
        time_lake(lake)
        time_sizes(EdgeModel.load(edge_model_path(lake)))


if __name__ == "__main__":
    main()
