"""A built-in solver's routes may change only together with its revision.

The lake reuses a stored run for as long as the revision stands. After changing a revision, run

    PYTHONPATH=tests uv run python tests/solvers/test_revisions.py [SOLVER ...]
"""

import hashlib
import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from routelake.problem.distances import Convention
from routelake.solvers.contract import Trait
from routelake.solvers.registry import BUILT_IN, find_solver
from solver_cases import run, scattered

PINS = Path(__file__).with_name("revisions.json")
REPEATABLE = [name for name in BUILT_IN if name != "ails"]
INSTANCES = [
    scattered(70, seed=1),
    replace(scattered(40, seed=2), distances=Convention.EXACT, route_length_limit=260.0),
]


def pin_of(name):
    results = [run(name, instance, seed=7) for instance in INSTANCES]
    assert results[0].solution is not None, results[0].reason
    routes = repr([result.solution and result.solution.routes for result in results])
    return {
        "revision": find_solver(name).revision,
        "routes": hashlib.sha256(routes.encode()).hexdigest()[:16],
    }


def is_silent_change(old, new):
    return old.get("revision") == new["revision"] and old["routes"] != new["routes"]


@pytest.mark.parametrize("name", REPEATABLE)
def test_routes_change_only_with_the_revision(name):
    pinned, now = json.loads(PINS.read_text()).get(name, {}), pin_of(name)
    assert not is_silent_change(pinned, now), f"{name} gives other routes: raise its revision"
    assert pinned.get("revision") == now["revision"], f"{name} is not pinned.\n{__doc__}"


def test_only_solvers_without_iteration_budgets_go_unpinned():
    for name in BUILT_IN.keys() - REPEATABLE:
        assert Trait.ITERATIONS not in find_solver(name).supports


def rewrite(names):
    pins = json.loads(PINS.read_text())
    for name in names:
        if is_silent_change(pins.get(name, {}), pin := pin_of(name)):
            sys.exit(f"{name} gives other routes under the same revision: raise it first")
        pins[name] = pin
    PINS.write_text(json.dumps(pins, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    rewrite(sys.argv[1:] or REPEATABLE)
