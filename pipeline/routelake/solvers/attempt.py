"""Run a solver once, time it from outside, and have the verifier judge its answer."""

import resource
import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from routelake.problem.instance import Instance
from routelake.problem.solution import Solution
from routelake.problem.verifier import verify
from routelake.solvers.contract import DeclinedError, Request, Solver, TracePoint, traits_of


class Status(StrEnum):
    """How an attempt ended."""

    SOLVED = "solved"
    DECLINED = "declined"
    NO_SOLUTION = "no-solution"
    INFEASIBLE = "infeasible"
    CRASHED = "crashed"
    TIMED_OUT = "timed-out"


@dataclass(frozen=True)
class Attempt:
    """A verified result. Only a solved attempt has a solution and a cost; others have a reason."""

    status: Status
    reason: str | None = None
    solution: Solution | None = None
    cost: float | None = None
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    trace: tuple[TracePoint, ...] = ()
    was_interrupted: bool = False


def attempt(solver: Solver, instance: Instance, request: Request, parameters: Any) -> Attempt:
    """Solve in this process. A solver's own exceptions pass through, but for `DeclinedError`."""
    if lacking := [trait for trait in traits_of(instance, request) if trait not in solver.supports]:
        return Attempt(Status.DECLINED, f"{solver.name} does not support {' or '.join(lacking)}")
    try:
        if solver.warm_up is not None:
            solver.warm_up(instance)
        started, cpu_started = time.perf_counter(), _cpu_seconds()
        answer = solver.solve(instance, request, parameters)
    except DeclinedError as refusal:
        return Attempt(Status.DECLINED, str(refusal))
    measured: dict[str, Any] = {
        "seconds": time.perf_counter() - started - answer.startup_seconds - answer.idle_seconds,
        "cpu_seconds": max(0.0, _cpu_seconds() - cpu_started - answer.startup_seconds),
        "was_interrupted": answer.was_interrupted,
    }
    if answer.solution is None:
        reason = f"{solver.name} found no feasible solution within the budget"
        return Attempt(Status.NO_SOLUTION, reason, **measured)
    verdict = verify(instance, answer.solution)
    if not verdict.feasible:
        return Attempt(Status.INFEASIBLE, "; ".join(verdict.violations[:5]), **measured)
    return Attempt(
        Status.SOLVED, None, answer.solution, verdict.cost, trace=answer.trace, **measured
    )


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
