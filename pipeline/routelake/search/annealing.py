"""Simulated annealing over ruin and recreate, with soft limits whose prices adapt by route."""

import math
from typing import NamedTuple

import numpy as np

from routelake.search.chance import Stream, below, uniform
from routelake.search.compiler import inlined, kernel, routine, widened
from routelake.search.network import NO_LIMIT, Network, Walk, length
from routelake.search.recreate import offer_roomy_route, queue_removed, reinsert, undo_insertions
from routelake.search.reversal import try_reversal
from routelake.search.routes import Routes, new_routes, write_walk
from routelake.search.ruin import remove_strings
from routelake.search.tail_exchange import Exchanged, exchange_tails, undo_exchange
from routelake.search.trial import (
    Trial,
    begin,
    cost_change,
    keep,
    new_trial,
    open_books,
    routes_in_use,
    touch,
    undo_removals,
    write_best,
)

_TAIL_EXCHANGE_CHANCE = 0.8
_PRICE_RISE = 0.15
_PRICE_RANGE = 1e16

PRICES = ["load_price", "length_price"]


class Burst(NamedTuple):
    """A stretch of annealing. Temperatures are in the network's unit of length.

    Prices adapt every `repricing_period` iterations. They settle where a route breaks its limits
    for `excess_share` of the time, but never fall below the two floors.
    """

    iterations: int
    first_temperature: float
    last_temperature: float
    longest_string: float
    most_strings: float
    reversal_tries: int
    repricing_period: int
    excess_share: float
    load_price_floor: float
    length_price_floor: float


class Annealer:
    """One solution under annealing, and the best feasible one that it has been since `load`."""

    def __init__(self, network: Network, stream: Stream) -> None:
        self.network = network
        self.routes = new_routes(network, network.fleet_limit)
        self.trial = new_trial(self.routes, stream)
        self.tally = self.trial.tally[0]

    @property
    def best_cost(self) -> int | None:
        best = int(self.tally["best"])
        return None if best == NO_LIMIT else best

    def set_prices(self, load_price: float, length_price: float) -> None:
        self.trial.accounts["load_price"] = load_price
        self.trial.accounts["length_price"] = length_price

    def raise_prices(self, factor: float) -> None:
        for name in PRICES:
            self.trial.accounts[name] = np.minimum(self.trial.accounts[name] * factor, 1e30)

    def load(self, walk: Walk, *, completes: bool = True) -> None:
        """Start from a walk within the fleet limit. Customers that it lacks go in, or stay out."""
        _load(self.network, self.routes, self.trial, walk, completes)

    def run(self, burst: Burst, seeds: Walk) -> bool:
        """Anneal around the seed customers. Says whether the solution was ever feasible."""
        return _run(self.network, self.routes, self.trial, burst, seeds) > 0

    def best_walk(self) -> Walk:
        return _walk(self.network, self.routes, self.trial, True)

    def current_walk(self) -> Walk:
        return _walk(self.network, self.routes, self.trial, False)


@kernel
def edge_lengths(network: Network, walk: Walk) -> np.ndarray:
    """The length of each step of a walk."""
    lengths = np.empty(len(walk) - 1, np.int64)
    for index in range(len(lengths)):
        lengths[index] = length(network, widened(walk[index]), widened(walk[index + 1]))
    return lengths


@kernel
def _load(network: Network, routes: Routes, trial: Trial, walk: Walk, completes: bool) -> None:
    _load_and_complete(network, routes, trial, walk, completes)


@kernel
def _walk(network: Network, routes: Routes, trial: Trial, of_best: bool) -> Walk:
    walk = np.zeros(len(routes.nodes), np.int32)
    size = (
        write_best(network, routes, trial, walk) if of_best else write_walk(network, routes, walk)
    )
    return walk[:size].copy()


@kernel
def _run(network: Network, routes: Routes, trial: Trial, burst: Burst, seeds: Walk) -> int:
    return _anneal(network, routes, trial, burst, seeds)


@routine
def _load_and_complete(
    network: Network, routes: Routes, trial: Trial, walk: Walk, completes: bool
) -> None:
    open_books(network, routes, trial, walk)
    if completes and trial.tally[0].removed:
        for route in range(routes.no_route):
            if routes.totals[route].count:
                touch(network, routes, trial, route)
        queue_removed(network, trial)
        reinsert(network, routes, trial, math.inf)
    keep(network, routes, trial)


@routine
def _anneal(network: Network, routes: Routes, trial: Trial, burst: Burst, seeds: Walk) -> int:
    tally, feasible_count = trial.tally[0], 0
    temperature = burst.first_temperature
    cooling = (burst.last_temperature / temperature) ** (1 / max(burst.iterations, 1))
    for _ in range(burst.iterations):
        temperature *= cooling
        # Drawing the threshold first lets a hopeless repair stop early.
        allowance = -temperature * math.log(uniform(trial.stream))
        seed = widened(seeds[below(trial.stream, len(seeds))])
        _ruin_and_recreate(network, routes, trial, burst, seed, allowance)
        for _ in range(burst.reversal_tries):
            seed = widened(seeds[below(trial.stream, len(seeds))])
            try_reversal(network, routes, trial, seed, allowance)
        feasible_count += tally.infeasible == 0
        tally.since_repricing += 1
        if tally.since_repricing >= burst.repricing_period:
            tally.since_repricing = 0
            _reprice(network, routes, trial, burst)
    return feasible_count


@inlined
def _ruin_and_recreate(
    network: Network, routes: Routes, trial: Trial, burst: Burst, seed: int, allowance: float
) -> None:
    tally = trial.tally[0]
    begin(trial)
    remove_strings(network, routes, trial, seed, burst.longest_string, burst.most_strings)
    exchanged = Exchanged(0, 0, 0, 0)
    if tally.touched > 1 and uniform(trial.stream) < _TAIL_EXCHANGE_CHANCE:
        exchanged = exchange_tails(network, routes, trial, allowance)
    offer_roomy_route(network, routes, trial)
    queue_removed(network, trial)
    inserted = reinsert(network, routes, trial, allowance)
    if inserted == tally.removed and _is_acceptable(network, routes, trial, allowance):
        keep(network, routes, trial)
    else:
        undo_insertions(network, routes, trial, inserted)
        undo_exchange(network, routes, trial, exchanged)
        undo_removals(network, routes, trial)


@inlined
def _is_acceptable(network: Network, routes: Routes, trial: Trial, allowance: float) -> bool:
    fewest_routes = min(trial.tally[0].used, network.fleet_minimum)
    if fewest_routes and routes_in_use(routes, trial) < fewest_routes:
        return False
    # Insertion caps its penalties, so its own sum can fall short of the true change.
    return cost_change(network, routes, trial) <= allowance


@inlined
def _reprice(network: Network, routes: Routes, trial: Trial, burst: Burst) -> None:
    for route in range(routes.no_route):
        total, account = routes.totals[route], trial.accounts[route]
        is_heavy = total.load > network.capacity
        is_long = total.travel + total.service > network.length_limit
        account.load_price = _adapted(account.load_price, is_heavy, burst.load_price_floor, burst)
        account.length_price = _adapted(
            account.length_price, is_long, burst.length_price_floor, burst
        )


@inlined
def _adapted(price: float, is_over: bool, floor: float, burst: Burst) -> float:
    price *= 1 + _PRICE_RISE * (is_over - burst.excess_share)
    return max(floor, min(price, floor * _PRICE_RANGE))
