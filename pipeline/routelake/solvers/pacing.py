"""Keeps a search to its budget, records its progress, and turns Ctrl-C into an early end."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from routelake.problem.solution import Solution
from routelake.solvers.contract import Answer, Request, TracePoint

_SECONDS_BETWEEN_REPORTS = 0.1
_FIRST_BURST = 50
_LONGEST_BURST_SECONDS = 0.025
# A trace point replaces the last one unless this much more of the work has been done.
_TRACE_SPACING = 1.02


class Pacer:
    """Searches run in short compiled bursts, and ask the pacer between them whether to go on."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._started = time.perf_counter()
        self._reported = 0.0
        self._trace: list[TracePoint] = []
        self._seconds_kept_back = 0.0
        self._last_burst = 0, 0.0
        self.iterations = 0
        self.was_interrupted = False

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    @property
    def spent(self) -> float:
        """The share of the budget that is gone; 1 or more means stop."""
        budget = self._request.budget
        if self.was_interrupted or budget.iterations == 0:
            return 1.0
        if budget.seconds is not None:
            return (self.seconds + self._seconds_kept_back) / budget.seconds
        return self.iterations / (budget.iterations or 1)

    def keep_back(self, seconds: float) -> None:
        """Reserve time for the work that follows the search."""
        self._seconds_kept_back = seconds

    def burst(self, iterations: int) -> int:
        """Book up to that many iterations, and return how many the budget allows."""
        if (limit := self._request.budget.iterations) is not None:
            iterations = max(0, min(iterations, limit - self.iterations))
        else:
            iterations = min(iterations, self._affordable())
            self._last_burst = iterations, self.seconds
        self.iterations += iterations
        return iterations

    def _affordable(self) -> int:
        """What the last burst's pace allows in the time left, and in one short wait."""
        count, begun = self._last_burst
        if not count:
            return _FIRST_BURST
        left = (1 - self.spent) * (self._request.budget.seconds or 0)
        return max(1, int(count * min(left, _LONGEST_BURST_SECONDS) / (self.seconds - begun)))

    def note(self, cost: float | None) -> None:
        """Take the cost of a feasible solution, if there is one, and report progress."""
        trace, now = self._trace, self.seconds
        if cost is not None and (not trace or cost < trace[-1].cost):
            if len(trace) > 1 and self.iterations < _TRACE_SPACING * (trace[-2].iteration or 0):
                trace.pop()
            trace.append(TracePoint(now, self.iterations, cost))
        if self._request.on_progress and now > self._reported + _SECONDS_BETWEEN_REPORTS:
            self._reported = now
            self._request.on_progress(min(self.spent, 1.0), trace[-1].cost if trace else None)

    def answer(self, solution: Solution | None) -> Answer:
        return Answer(solution, tuple(self._trace), was_interrupted=self.was_interrupted)


@contextmanager
def paced(request: Request) -> Iterator[Pacer]:
    """Start the clock. Inside, Ctrl-C spends the rest of the budget, and a second one aborts."""
    pacer = Pacer(request)
    # A program that handles or ignores Ctrl-C itself keeps doing so.
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield pacer
        return

    def interrupt(*_: object) -> None:
        if pacer.was_interrupted:
            raise KeyboardInterrupt
        pacer.was_interrupted = True

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield pacer
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
