"""What the Snakefile and the rules import. It is loaded in each cluster job, so it stays light."""

import atexit
import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from routelake.lake.files import explaining_disk_faults
from routelake.lake.layout import DEFAULT_LAKE, shown_path
from routelake.problem.errors import InputError
from routelake.study.locator import DEFAULT_STUDY, find_study
from routelake.study.plan import Plan
from routelake.study.stages import GUIDED, MODEL_FILE, PLAIN, TRAINING

PLAN_VARIABLE = "ROUTELAKE_PLAN"
"""Names the plan's file to each Snakemake process that must read it and not plan again."""

METRICS = "metrics"

_SETTINGS = ("lake", "study", "retry_failed")
_tell = partial(print, file=sys.stderr)


def plan_for(workflow: Any) -> Plan:
    """The plan that was made for this process, or else a new one, locked until the process ends."""
    if PLAN_VARIABLE in os.environ:
        return Plan.load(Path(os.environ[PLAN_VARIABLE]))
    from routelake.study.session import planned

    lock = ExitStack()
    atexit.register(lock.close)
    with _ending_on_bad_input():
        settings, resources = _settings(workflow), workflow.resource_settings
        plan, _ = lock.enter_context(
            planned(
                find_study(settings.get("study", DEFAULT_STUDY)),
                str(settings.get("lake", DEFAULT_LAKE)),
                retry_failed=str(settings.get("retry_failed")).lower() == "true",
                cores=None if resources.nodes else resources.cores,
                tell=_tell,
            )
        )
    os.environ.update(job_environment(plan))
    # Snakemake calls no handler when there is nothing to do, but the last words are due then too.
    atexit.register(_say_last_words, plan, Path.cwd())
    return plan


def job_environment(plan: Plan) -> dict[str, str]:
    """The variables that jobs need. They work inside the lake, where relative paths would fail."""
    variables = {PLAN_VARIABLE: str(plan.file)}
    for name in ("PYTHONPATH", "ROUTELAKE_CACHE"):
        if value := os.environ.get(name):
            paths = (str(Path(path).absolute()) for path in value.split(os.pathsep))
            variables[name] = os.pathsep.join(paths)
    return variables


def _settings(workflow: Any) -> dict[str, Any]:
    settings, files = dict(workflow.config_settings.config), workflow.overwrite_configfiles or []
    if unknown := [key for key in settings if key not in _SETTINGS]:
        raise InputError(f"--config has no key {unknown[0]}; it has {', '.join(_SETTINGS)}")
    if len(files) + ("study" in settings) > 1:
        raise InputError("give one study, by --configfile or by --config study=NAME")
    return settings | {"study": files[0]} if files else settings


def _say_last_words(plan: Plan, folder: Path) -> None:
    if (tally := plan.tally()) is not None:
        _tell(tally.in_words())
        print(shown_path(plan.lake.report, folder))


def publish(plan: Plan) -> None:
    from routelake.study import publishing

    with _ending_on_bad_input(), explaining_disk_faults(plan.lake.root):
        publishing.publish(plan)


@contextmanager
def _ending_on_bad_input() -> Iterator[None]:
    """One message and exit code 2, where Snakemake would print a traceback."""
    try:
        yield
    except InputError as error:
        _tell(f"Error: {error}")
        sys.exit(2)


def command(plan: Plan, target: str, *arguments: str) -> str:
    """The shell line that calls `module:function` of `study/` with the plan and the arguments."""
    words = [sys.executable, "-Pm", "routelake.study.job", plan.for_rule(plan.file)]
    fixed = shlex.join(words).replace("{", "{{").replace("}", "}}")
    # Snakemake limits the threads of OpenMP and BLAS by itself, and Arrow follows OpenMP.
    limits = "NUMBA_NUM_THREADS={threads} ARROW_IO_THREADS={threads}"
    return " ".join([limits, fixed, target, *arguments, "> {log:q} 2>&1"])


def growing(amount: float | Callable[[Any], float]) -> Callable[..., int]:
    """A resource that doubles on each retry. The amount may be a function of the wildcards."""

    def resource(wildcards: Any, attempt: int) -> int:
        return round(amount(wildcards) if callable(amount) else amount) * 2 ** (attempt - 1)

    return resource


def compiled(plan: Plan, kernels: Iterable[str]) -> list[str]:
    return [plan.for_rule(plan.compiled_file(name)) for name in sorted(kernels)]


def before_compiling(plan: Plan, kernels: str) -> list[str]:
    """Guided solvers are built on the others, so they wait and find those compiled."""
    busy = (phase for phase, left in plan.remaining.items() if left.runs and phase != GUIDED)
    earlier = plan.kernels(*busy)
    return [] if kernels in earlier else compiled(plan, earlier)


def before_guiding(plan: Plan) -> list[str]:
    """The model and all other runs. Guided solvers compile meanwhile, if they have runs to make."""
    kernels = plan.kernels(GUIDED) if plan.remaining[GUIDED].runs else set()
    model = plan.output("learning", MODEL_FILE)
    return [model, *plan.measured(TRAINING, PLAIN), *compiled(plan, kernels)]


def before_measuring(plan: Plan, checkpoints: Any, phase: str) -> list[str]:
    """A phase's shards, and the phase before it, which may make runs that both want."""
    if phase == GUIDED:
        earlier = list(checkpoints.plan_guided.get().output)
    else:
        earlier = plan.measured()[: list(plan.phase_keys).index(phase)]
    shards = [plan.for_rule(plan.shard_file(phase, name, "done")) for name in plan.shards(phase)]
    # Compiling ahead pays only while other jobs compile or solve beside it.
    is_worth_compiling = shards and plan.width > 1 and plan.kernels(phase)
    return [*earlier, *shards, *compiled(plan, [METRICS] if is_worth_compiling else [])]
