"""Our best solver: annealing over ruin and recreate."""

from dataclasses import replace

import numpy as np

from routelake.problem.instance import Instance
from routelake.search.annealing import Annealer
from routelake.search.chance import new_stream
from routelake.search.fleet import without_surplus_routes
from routelake.search.network import encode
from routelake.search.savings import savings_walk
from routelake.search.scales import Scales
from routelake.solvers.contract import Answer, Budget, NoParameters, Request, Solver, Trait
from routelake.solvers.pacing import paced
from routelake.solvers.warming import warming


def _solve(instance: Instance, request: Request, _: NoParameters) -> Answer:
    with paced(request) as pacer:
        encoding = encode(instance, 64)
        network = encoding.network
        start = savings_walk(network) if request.start is None else encoding.walk_of(request.start)
        scales, annealer = Scales.of(network, start), Annealer(network, new_stream(request.seed))
        annealer.set_prices(*scales.price_floors)
        annealer.load(without_surplus_routes(network, start))
        customers = np.arange(1, network.customer_count + 1, dtype=np.int32)
        while True:
            pacer.note(None if annealer.best_cost is None else annealer.best_cost / encoding.unit)
            if (spent := pacer.spent) >= 1:
                break
            heat = 1.5 * (0.05 / 1.5) ** spent
            burst = scales.burst(pacer.burst(500), (heat, heat), 12, 0.01)
            if not annealer.run(burst, customers) and spent > 0.5:
                annealer.raise_prices(1.1)
        found = annealer.best_cost is not None
        return pacer.answer(encoding.solution_of(annealer.best_walk()) if found else None)


PLAIN = Solver(
    name="routelake-plain",
    summary="annealing over string removal, with nothing learned",
    revision="1",
    solve=_solve,
    supports=frozenset(Trait) - {Trait.TIME_WINDOWS, Trait.VEHICLES_FIRST, Trait.THREADS},
    warm_up=warming(lambda tiny: _solve(tiny, Request(Budget(iterations=1)), NoParameters())),
    packages=("numba",),
)

BEST = replace(PLAIN, name="routelake", summary="our best solver; for now, routelake-plain")
