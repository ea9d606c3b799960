"""Run attempts in a child process, so that a solver's crash or hang costs one run and no more."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing import Pipe
from typing import Any, Self

from routelake.problem.instance import Instance
from routelake.solvers.attempt import Attempt, Status
from routelake.solvers.contract import Budget, Request
from routelake.solvers.failure import explain_exit
from routelake.solvers.registry import parameter_values
from routelake.solvers.spec import SolverSpec
from routelake.solvers.worker import CLOCK_STARTED

_OUTPUT_BYTES = 2000
_THREAD_SETTINGS = ("OMP", "OPENBLAS", "MKL", "NUMBA")


@dataclass(frozen=True)
class Deadlines:
    """When a solver counts as hung, in wall seconds.

    Attributes
    ----------
    overrun_factor, grace_seconds
        A time budget is multiplied by the first, and the second is added.
    iteration_seconds
        The deadline of a run under an iteration budget.
    warm_up_seconds
        The separate deadline for importing and compiling, and again for verifying.
    """

    overrun_factor: float = 1.5
    grace_seconds: float = 20.0
    iteration_seconds: float = 3600.0
    warm_up_seconds: float = 900.0

    def for_budget(self, budget: Budget) -> float:
        """The longest that a solver may take, its warm-up aside."""
        if budget.seconds is None:
            return self.iteration_seconds
        return budget.seconds * self.overrun_factor + self.grace_seconds


class Supervisor:
    """A context manager that runs attempts in one child process, replaced after a crash.

    Numerical libraries in the child, and in programs that it starts, get `threads` threads.
    """

    def __init__(self, deadlines: Deadlines | None = None, threads: int = 1) -> None:
        self._deadlines = deadlines or Deadlines()
        self._threads = threads
        self._child: _Child | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._dismiss_child()

    def attempt(
        self, spec: SolverSpec, instance: Instance, request: Request, parameters: Any
    ) -> Attempt:
        """Solve and verify. A failure's reason ends with the last of the solver's output.

        `parameters` come from `parse_parameters`. Progress is not reported.
        """
        if self._child is not None and self._child.channel.poll():  # it died while idle
            self._dismiss_child()
        child = self._child = self._child or _Child(self._threads)
        child.forget_output()
        try:
            job = (spec, instance, replace(request, on_progress=None), parameter_values(parameters))
            result = self._follow(child, job, spec.name, request.budget)
        except BaseException:
            self._dismiss_child()  # or its late answer would be taken for the next attempt's
            raise
        if result.status not in (Status.SOLVED, Status.DECLINED) and (output := child.output()):
            result = replace(result, reason=f"{result.reason}\n{output}")
        if result.status in (Status.CRASHED, Status.TIMED_OUT):
            self._dismiss_child()
        return result

    def _follow(self, child: "_Child", job: object, name: str, budget: Budget) -> Attempt:
        patience, started = self._deadlines.warm_up_seconds, None
        stage = "warming up"

        def seconds() -> float:
            return 0.0 if started is None else time.perf_counter() - started

        try:
            child.channel.send(job)
            while child.channel.poll(patience):
                message = child.channel.recv()
                if isinstance(message, Attempt):
                    has_crashed = message.status is Status.CRASHED
                    return replace(message, seconds=seconds()) if has_crashed else message
                if message == CLOCK_STARTED:
                    stage, patience = "solving", self._deadlines.for_budget(budget)
                    started = time.perf_counter()
                else:
                    stage, patience = "being verified", self._deadlines.warm_up_seconds
        except (EOFError, ConnectionError):
            return Attempt(Status.CRASHED, f"{name} {child.await_end()}", seconds=seconds())
        reason = f"{name} was still {stage} at its deadline of {patience:g} s, and was stopped"
        return Attempt(Status.TIMED_OUT, reason, seconds=seconds())

    def _dismiss_child(self) -> None:
        if self._child is not None:
            self._child.end()
            self._child = None


class _Child:
    """A guardian with its worker, the channel to the worker, and all that the worker prints."""

    def __init__(self, threads: int) -> None:
        self.channel, far_end = Pipe()
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        limits = {f"{library}_NUM_THREADS": str(threads) for library in _THREAD_SETTINGS}
        with far_end:
            self._guardian = subprocess.Popen(
                [sys.executable, "-Pum", "routelake.solvers.guardian", str(far_end.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                pass_fds=[far_end.fileno()],
                env=os.environ | limits,
                start_new_session=True,  # a signal to our whole group must leave it to tidy up
            )

    def forget_output(self) -> None:
        self._log.truncate(0)

    def output(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        last = os.pread(self._log.fileno(), _OUTPUT_BYTES, max(0, size - _OUTPUT_BYTES))
        return last.decode(errors="replace").strip()

    def await_end(self) -> str:
        """How the worker ended, once its channel has closed."""
        with suppress(subprocess.TimeoutExpired):
            self._guardian.wait(timeout=10)  # Python closes the channel some time before it exits
        code, _ = self._guardian.communicate()
        return explain_exit(int(code) if code else self._guardian.returncode)

    def end(self) -> None:
        if self._guardian.returncode is None:
            self._guardian.communicate()  # closing its input tells it to end everything
        self.channel.close()
        self._log.close()
