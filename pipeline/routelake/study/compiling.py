"""The jobs that fill the kernel cache once, so that shards do not each compile the same code."""

from contextlib import suppress

from routelake.lake.instance_store import InstanceReader
from routelake.measure.registry import measure_instance, measure_walks
from routelake.problem.solution import Solution
from routelake.study.plan import Plan

_MOST_REHEARSED_CUSTOMERS = 2000


def compile_solvers(plan: Plan, kernels: str) -> None:
    """Warm up the solvers of one module, on the first instance of each of their groups."""
    reader = InstanceReader(plan.lake)
    pairs = {
        (variant.spec, plan.sources[group])
        for variant in plan.variants
        if variant.kernels == kernels
        for group in plan.study.experiments[variant.experiment].instances
    }
    for spec, source in pairs:
        if (warm_up := spec.load().warm_up) is not None:
            with suppress(Exception):  # each run meets the same fault, and stores it as its reason
                warm_up(reader.instance(source, 0))


def compile_metrics(plan: Plan) -> None:
    """A core that would otherwise wait compiles what `measure` needs later."""
    instance = InstanceReader(plan.lake).instance(min(plan.sources.values()), 0)
    if instance.customer_count <= _MOST_REHEARSED_CUSTOMERS:
        measure_instance(instance)
        measure_walks(instance, [Solution.of([range(1, instance.customer_count + 1)]).walk()])
