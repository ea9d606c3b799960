"""Small instances, and ways to run any built-in solver on them."""

import atexit
import itertools
import math
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from routelake.problem.distances import Convention
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution
from routelake.problem.verifier import verify
from routelake.solvers.attempt import attempt
from routelake.solvers.contract import Budget, Request, Trait
from routelake.solvers.registry import find_solver, parse_parameters

ITERATIONS = {"routelake": 5000, "routelake-plain": 5000, "hgs": 300}
"""Enough to solve a small instance, where that is not 60."""


def scattered(customers, seed=0, **changes):
    """Customers around the origin with demands of 1 to 9, about six to a vehicle."""
    random = np.random.default_rng(seed)
    demands = np.concatenate([[0.0], random.integers(1, 10, customers)])
    coordinates = random.integers(-50, 51, (customers + 1, 2)).astype(float)
    return replace(Instance("scattered", demands, 30, Convention.ROUND, coordinates), **changes)


def with_matrix(instance, matrix, coordinates=None):
    return replace(instance, distances=Convention.EXPLICIT, matrix=matrix, coordinates=coordinates)


def optimum(instance):
    """The least cost, by trying every order of the customers with every set of returns."""
    best = math.inf
    for first, *rest in itertools.permutations(range(1, instance.customer_count + 1)):
        for returns in itertools.product([(), (0,)], repeat=len(rest)):
            stops = [stop for gap, node in zip(returns, rest, strict=True) for stop in (*gap, node)]
            verdict = verify(instance, Solution.from_walk(np.array([0, first, *stops, 0])))
            best = min(best, verdict.cost) if verdict.feasible else best
    return best


def run(name, instance, budget=None, seed=0):
    """One attempt with default parameters. Skips the test if a peer or its Java is missing."""
    solver = find_solver(name)
    if budget is None:
        can_count = Trait.ITERATIONS in solver.supports
        budget = Budget(iterations=ITERATIONS.get(name, 60)) if can_count else Budget(seconds=0.2)
    if name in ("pyvrp", "hgs", "ails"):
        try:
            solver.warm_up(instance)
        except InputError as missing:
            pytest.skip(str(missing))
    request = Request(budget, seed, model=_edge_model() if solver.needs_model else None)
    return attempt(solver, instance, request, parse_parameters(solver, {}))


@cache
def _edge_model():
    from routelake.learn.edges import edge_examples, save_edge_model, train_edge_model

    instances = [scattered(40, seed) for seed in range(10, 14)]
    examples = [edge_examples(each, run("ortools", each).solution) for each in instances]
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    path = Path(folder.name, "edges.json")
    save_edge_model(train_edge_model(examples, trees=10), path)
    return path
