"""Clarke and Wright's parallel savings (1964) as a solver."""

from routelake.problem.instance import Instance
from routelake.search.fleet import keeps_length_limit
from routelake.search.network import encode
from routelake.search.savings import savings_walk
from routelake.solvers.contract import Answer, Budget, NoParameters, Request, Solver, Trait
from routelake.solvers.pacing import paced
from routelake.solvers.warming import warming

# Every pair is a candidate up to this size, as in the paper; above it, only near pairs are.
_LARGEST_COMPLETE = 1000
_NEIGHBOURS_ABOVE = 100


def _solve(instance: Instance, request: Request, _: NoParameters) -> Answer:
    with paced(request) as pacer:
        count = instance.customer_count
        encoding = encode(instance, count if count <= _LARGEST_COMPLETE else _NEIGHBOURS_ABOVE)
        walk = savings_walk(encoding.network)
        if not keeps_length_limit(encoding.network, walk):
            return pacer.answer(None)
        pacer.note(float(encoding.instance.lengths(walk[:-1], walk[1:]).sum()))
        return pacer.answer(encoding.solution_of(walk))


SOLVER = Solver(
    name="cw64-ps",
    summary="Clarke and Wright's parallel savings; it needs no budget",
    revision="1",
    solve=_solve,
    supports=frozenset(
        {Trait.ROUTE_LENGTH, Trait.MATRIX, Trait.ASYMMETRY, Trait.NO_COORDINATES, Trait.ITERATIONS}
    ),
    is_seeded=False,
    warm_up=warming(lambda tiny: _solve(tiny, Request(Budget(iterations=0)), NoParameters())),
    packages=("numba",),
)
