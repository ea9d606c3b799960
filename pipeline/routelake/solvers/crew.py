"""The annealers of one solve, one to a thread, and the best solution that any has found."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from routelake.search.annealing import Annealer, Burst
from routelake.search.network import Encoding, Walk
from routelake.search.scales import Scales
from routelake.solvers.pacing import Pacer

Heats = tuple[float, float]

_LONGEST_BURST = 2000
_FEWEST_BURSTS = 60
# Seeds come from this many consecutive customers at a time, whose data then stays in the cache.
_WINDOW = 250
_LARGEST_WITHOUT_WINDOWS = 1500
# While infeasible, all prices grow by e to these powers: per iteration per customer, and in all.
_PUSH_PER_SWEEP = 0.1
_PUSH_PER_RUN = 25
_PUSH_FROM = 0.5


@dataclass
class Crew:
    """Annealers run in lockstep, so that a thread's speed never changes the result.

    `expected_iterations` is what the whole budget is likely to buy.
    """

    encoding: Encoding
    scales: Scales
    pacer: Pacer
    annealers: list[Annealer]
    threads: ThreadPoolExecutor
    expected_iterations: float
    best_cost: int | None = None
    best_walk: Walk | None = None
    _swept: int = field(default=0, init=False)

    def offer(self, cost: int | None, walk: Walk) -> None:
        """Take a feasible solution, which is kept if it is the best."""
        if cost is not None and (self.best_cost is None or cost < self.best_cost):
            self.best_cost, self.best_walk = cost, walk
        self.note(cost)

    def note(self, cost: int | None) -> None:
        self.pacer.note(None if cost is None else cost / self.encoding.unit)

    def run(self, bursts: Sequence[Burst], seeds: Sequence[Walk]) -> list[bool]:
        """Run a burst on each of the first annealers; say which were ever feasible in it."""
        each = map if len(bursts) == 1 else self.threads.map
        return list(each(Annealer.run, self.annealers, bursts, seeds))

    def share_out(self, iterations: int, workers: int) -> list[int]:
        """Book that many iterations for each worker, or as many as the budget has left."""
        each, extra = divmod(self.pacer.burst(iterations * workers), workers)
        return [each + (worker < extra) for worker in range(workers)]

    def cool(
        self,
        customers: Sequence[Walk],
        span: tuple[float, float],
        heats: Heats,
        until: float,
        *,
        in_parts: bool = False,
    ) -> None:
        """Anneal what the annealers hold, each around its customers, until a share of the budget.

        The heat falls geometrically over a span of the budget. With `in_parts`, the annealers hold
        parts of one solution.
        """
        working = self.annealers[: len(customers)]
        planned = self.expected_iterations * (span[1] - span[0]) / len(working)
        size = int(np.clip(planned / _FEWEST_BURSTS, 10, _LONGEST_BURST))
        while (spent := self.pacer.spent) < until:
            progress = (spent - span[0]) / (span[1] - span[0])
            heat = heats[0] * (heats[1] / heats[0]) ** progress
            counts = self.share_out(size, len(working))
            bursts = [
                self.scales.burst(count, (heat, heat), len(own))
                for count, own in zip(counts, customers, strict=True)
            ]
            were_feasible = self.run(bursts, [self._window(own) for own in customers])
            self._swept += _WINDOW
            advance = (self.pacer.spent - spent) / (span[1] - span[0])
            for annealer, own, was_feasible in zip(working, customers, were_feasible, strict=True):
                # An overload can hop between routes faster than their own prices rise, and a short
                # run must end feasible too.
                if progress > _PUSH_FROM and not was_feasible:
                    push = max(_PUSH_PER_SWEEP * counts[0] / len(own), _PUSH_PER_RUN * advance)
                    annealer.raise_prices(math.exp(min(push, 1.0)))
            costs = [annealer.best_cost for annealer in working if annealer.best_cost is not None]
            if in_parts:
                self.note(sum(costs) if len(costs) == len(working) else None)
            else:
                self.note(min(costs, default=None))

    def _window(self, customers: Walk) -> Walk:
        if len(customers) <= _LARGEST_WITHOUT_WINDOWS:
            return customers
        return customers.take(np.arange(self._swept, self._swept + _WINDOW), mode="wrap")
