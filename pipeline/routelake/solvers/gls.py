"""Arnold and Sörensen's guided local search (2017), with and without their knowledge."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from routelake.problem.instance import Instance
from routelake.search.annealing import edge_lengths
from routelake.search.badness import Badness
from routelake.search.chance import new_stream
from routelake.search.fleet import route_count, within_fleet
from routelake.search.guided import Guidance, guide, new_guided_search
from routelake.search.network import Encoding, Network, Walk, encode
from routelake.search.savings import savings_walk
from routelake.solvers.contract import (
    Answer,
    Budget,
    DeclinedError,
    Request,
    Solver,
    Trait,
    parameter,
)
from routelake.solvers.pacing import Pacer, paced
from routelake.solvers.warming import warming

MOST_CUSTOMERS = 6000
"""Lengths, penalised lengths and penalties are dense matrices: 0.7 GB at this size."""

NO_FACTORS = np.zeros((0, 0), np.float32)
SUPPORTS = frozenset({Trait.FLEET_LIMIT, Trait.ROUTE_LENGTH, Trait.MATRIX, Trait.ITERATIONS})

_SAVINGS_NEIGHBOURS = 100
_BURST = 50
_MOST_REPAIR_ITERATIONS = 1_000_000


@dataclass(frozen=True)
class GlsParameters:
    """The settings that all guided local searches share."""

    penalty: Literal["additive", "proportional"] = parameter(
        "additive", "a penalty is a share of the start's mean edge, or of the edge's own length"
    )
    penalty_weight: float = parameter(0.2, "that share: the paper's lambda")
    moves: int = parameter(20, "moves under penalised costs between two descents")
    neighbours: int = parameter(25, "nearest customers that a move may join a customer to")
    patience: int = parameter(
        100, "iterations per customer without a new best, before penalties are cleared"
    )

    def __post_init__(self) -> None:
        if not 0 < self.penalty_weight <= 100:
            raise ValueError("penalty_weight must be above 0 and at most 100")
        for name, most in (("moves", 10**6), ("neighbours", 100), ("patience", 10**9)):
            if not 1 <= getattr(self, name) <= most:
                raise ValueError(f"{name} must be from 1 to {most}")


@dataclass(frozen=True)
class KglsParameters(GlsParameters):
    badness: Literal["paper", "rotating"] = parameter(
        "paper", "the paper's equation 2, or the author's later rotation of width, length and both"
    )


def guided_search(
    instance: Instance,
    request: Request,
    parameters: GlsParameters,
    badness_of: Callable[[Encoding], Badness],
    *,
    rotates: bool = False,
) -> Answer:
    """Search from a savings start, penalising by whatever badness is plugged in."""
    if instance.customer_count > MOST_CUSTOMERS:
        raise DeclinedError(f"guided local search takes at most {MOST_CUSTOMERS:,} customers")
    with paced(request) as pacer:
        encoding = encode(instance, _SAVINGS_NEIGHBOURS, dense=True)
        if (start := _start(encoding.network, pacer, request.budget)) is None:
            return pacer.answer(None)
        near = encoding.network.neighbours[:, : parameters.neighbours].copy()
        network = encoding.network._replace(neighbours=near)
        plane = encoding.instance.plane
        search = new_guided_search(network, np.zeros((1, 2)) if plane is None else plane, start)
        badness, guidance = badness_of(encoding), _guidance(network, start, parameters, rotates)
        progress, iterations = search.progress[0], 0
        while True:
            guide(network, search, badness, guidance, iterations)
            pacer.note(float(progress["best"]) / encoding.unit)
            if pacer.spent >= 1:
                return pacer.answer(encoding.solution_of(search.best_walk[: progress["best_size"]]))
            iterations = pacer.burst(_BURST)


def _start(network: Network, pacer: Pacer, budget: Budget) -> Walk | None:
    walk = savings_walk(network)
    fewest_routes = math.ceil(network.demands.sum(dtype=np.float64) / network.capacity)
    if route_count(walk) > fewest_routes + 1:
        walk = min(walk, savings_walk(network, demand_weight=1), key=route_count)

    def may_go_on(iterations: int) -> bool:
        if budget.seconds:
            return pacer.spent < 1
        return iterations < _MOST_REPAIR_ITERATIONS and not pacer.was_interrupted

    return within_fleet(network, walk, new_stream(0), may_go_on)


def _guidance(network: Network, start: Walk, parameters: GlsParameters, rotates: bool) -> Guidance:
    weight, is_additive = float(parameters.penalty_weight), parameters.penalty == "additive"
    return Guidance(
        fixed_penalty=weight * float(edge_lengths(network, start).mean()) * is_additive,
        length_penalty=weight * (not is_additive),
        moves_per_round=parameters.moves,
        patience=parameters.patience * network.customer_count,
        rotates=rotates,
    )


def _solve_gls(instance: Instance, request: Request, parameters: GlsParameters) -> Answer:
    return guided_search(
        instance, request, parameters, lambda _: Badness(1.0, 0.0, 0.0, NO_FACTORS)
    )


def _solve_kgls(instance: Instance, request: Request, parameters: KglsParameters) -> Answer:
    rotates = parameters.badness == "rotating"

    def badness_of(encoding: Encoding) -> Badness:
        return Badness(1.0, _length_of_unit_width(encoding), 0.0 if rotates else 0.1, NO_FACTORS)

    return guided_search(instance, request, parameters, badness_of, rotates=rotates)


def _length_of_unit_width(encoding: Encoding) -> float:
    """Widths come from the map, whose unit need not be that of a matrix."""
    plane = encoding.instance.plane
    assert plane is not None
    reach = float(np.median(np.hypot(*(plane[1:] - plane[0]).T)))
    if encoding.instance.matrix is None or not reach:
        return encoding.unit
    return float(np.median(encoding.network.depot_lengths[1:])) / reach


warm_up = warming(lambda tiny: _solve_gls(tiny, Request(Budget(iterations=1)), GlsParameters()))

GLS = Solver(
    name="gls",
    summary="guided local search that penalises long edges",
    revision="1",
    solve=_solve_gls,
    supports=SUPPORTS | {Trait.NO_COORDINATES},
    parameters=GlsParameters,
    is_seeded=False,
    warm_up=warm_up,
    packages=("numba",),
)

KGLS = Solver(
    name="kgls",
    summary="guided local search that penalises long, wide and crossing edges",
    revision="1",
    solve=_solve_kgls,
    supports=SUPPORTS,
    parameters=KglsParameters,
    is_seeded=False,
    warm_up=warm_up,
    packages=("numba",),
)
