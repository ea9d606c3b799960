"""Our best solver without anything learned: annealed ruin and recreate, with route crossover."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from routelake.problem.instance import Instance
from routelake.problem.solution import Solution
from routelake.search.annealing import Annealer, edge_lengths
from routelake.search.chance import new_stream
from routelake.search.crossover import as_parent, cross
from routelake.search.fleet import route_count, without_surplus_routes
from routelake.search.network import encode
from routelake.search.savings import savings_walk
from routelake.search.scales import MEAN_REMOVED, Scales
from routelake.solvers.contract import Answer, Budget, Request, Solver, Trait, parameter
from routelake.solvers.crew import Crew
from routelake.solvers.evolution import evolve
from routelake.solvers.pacing import Pacer, paced
from routelake.solvers.single_run import anneal_once
from routelake.solvers.warming import warming

_NEIGHBOURS = 64
_LARGEST_POPULATION = 40
_LAST_HEAT = 0.04
_WARM_START_HEAT_SHARE = 0.3
# Only for choosing settings: a fixed figure keeps them the same on every machine.
_ITERATIONS_PER_SECOND = 600_000
_SECONDS_TO_HAND_BACK_A_CUSTOMER = 5e-7


@dataclass(frozen=True)
class PlainParameters:
    population: int = parameter(0, "solutions bred together; 1 is one long run, 0 suits the budget")
    heat: float = parameter(0.0, "the first temperature, in mean edges; 0 suits the budget")
    removed: float = parameter(MEAN_REMOVED, "about how many customers an iteration removes")

    def __post_init__(self) -> None:
        for name, least, most in (("population", 0, 1000), ("heat", 0, 100), ("removed", 1, 100)):
            if not least <= getattr(self, name) <= most:
                raise ValueError(f"{name} must be from {least} to {most}")


def _solve(instance: Instance, request: Request, parameters: PlainParameters) -> Answer:
    with paced(request) as pacer, ThreadPoolExecutor(request.threads) as threads:
        pacer.keep_back(instance.customer_count * _SECONDS_TO_HAND_BACK_A_CUSTOMER)
        crew = _search(instance, request, parameters, pacer, threads)
        walk = crew.best_walk
        return pacer.answer(None if walk is None else crew.encoding.solution_of(walk))


def _search(
    instance: Instance,
    request: Request,
    parameters: PlainParameters,
    pacer: Pacer,
    threads: ThreadPoolExecutor,
) -> Crew:
    encoding = encode(instance, _NEIGHBOURS)
    savings = savings_walk(encoding.network)
    start = encoding.walk_of(request.start) if request.start else savings
    # Room for far more routes than any good solution has; each slot costs a little time.
    slots = min(encoding.network.fleet_limit, max(route_count(start), 2 * route_count(savings) + 8))
    network = encoding.network._replace(fleet_limit=slots)
    scales = Scales.of(network, savings, parameters.removed)
    annealers = [Annealer(network, new_stream(request.seed, k)) for k in range(request.threads)]
    iterations = request.budget.iterations or (
        (request.budget.seconds or 0) * _ITERATIONS_PER_SECOND * request.threads
    )
    crew = Crew(encoding, scales, pacer, annealers, threads, iterations)

    start, first = without_surplus_routes(network, start), annealers[0]
    first.set_prices(*scales.price_floors)
    first.load(start)
    if first.best_cost is not None:
        crew.offer(first.best_cost, first.best_walk())
    effort = iterations / instance.customer_count
    size = parameters.population or _population_size(instance.customer_count, effort)
    is_warm = edge_lengths(network, start).sum() < edge_lengths(network, savings).sum()
    heat_share = _WARM_START_HEAT_SHARE if is_warm else 1
    heat = parameters.heat or heat_share * _first_heat(scales.route_size, effort)
    if size > 1:
        evolve(crew, start, size, heat, request.seed)
    else:
        anneal_once(crew, start, (heat, min(_LAST_HEAT, heat / 4)), request.seed)
    return crew


def _population_size(customers: int, effort: float) -> int:
    """More with more iterations per customer; fewer on large instances, which need long runs."""
    size = round(0.2 * math.sqrt(effort) * (100 / max(customers, 100)) ** 0.8)
    return 1 if size < 3 else min(size, _LARGEST_POPULATION)


def _first_heat(route_size: float, effort: float) -> float:
    """Long routes change shape only under great heat, which a short run cannot recover from."""
    return min(max(1.0, route_size / 22), 3.5) * min(max(0.1, math.sqrt(effort / 600)), 1.0)


def _rehearse(tiny: Instance) -> None:
    _solve(replace(tiny, fleet_limit=None), Request(Budget(iterations=20)), PlainParameters())
    one, other = (Solution.of(routes).walk() for routes in ([[1, 3], [2, 4]], [[1, 4], [2, 3]]))
    cross(as_parent(one), as_parent(other), new_stream())


PLAIN = Solver(
    name="routelake-plain",
    summary="annealed ruin and recreate with route crossover; nothing learned",
    revision="1",
    solve=_solve,
    supports=frozenset(Trait) - {Trait.TIME_WINDOWS, Trait.VEHICLES_FIRST},
    parameters=PlainParameters,
    warm_up=warming(_rehearse),
    packages=("numba",),
)

BEST = replace(PLAIN, name="routelake", summary="our best solver, which is routelake-plain today")
