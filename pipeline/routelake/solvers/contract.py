"""What a solver is given, what it returns, and how it describes itself."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from routelake.problem.errors import InputError
from routelake.problem.instance import Instance, Objective
from routelake.problem.solution import Solution


class Trait(StrEnum):
    """Something about an instance or a request that a solver must support, or else decline."""

    FLEET_LIMIT = "a fleet limit"
    ROUTE_LENGTH = "a route-length limit"
    TIME_WINDOWS = "time windows"
    MATRIX = "an explicit matrix"
    ASYMMETRY = "asymmetric distances"
    NO_COORDINATES = "instances without coordinates"
    VEHICLES_FIRST = "the vehicles-first objective"
    ITERATIONS = "iteration budgets"
    WARM_START = "a warm start"
    THREADS = "several threads"


@dataclass(frozen=True)
class Budget:
    """Wall seconds or a count of the solver's own iterations: exactly one of the two."""

    seconds: float | None = None
    iterations: int | None = None

    def __post_init__(self) -> None:
        if (self.seconds is None) == (self.iterations is None):
            raise InputError("give a budget in seconds or in iterations, not both or neither")
        if self.seconds is not None and not 0 < self.seconds < math.inf:
            raise InputError(f"seconds must be above 0, not {self.seconds}")
        if self.iterations is not None and not 0 <= self.iterations < 2**62:
            raise InputError(f"iterations must be from 0 to 2^62, not {self.iterations}")


@dataclass(frozen=True)
class Request:
    """All that a solver is told besides the instance and its own parameters.

    `model` is a stored model's file, for solvers that need one. `on_progress` may be called now
    and then with the share of the budget spent and the best cost so far, if there is one.
    """

    budget: Budget
    seed: int = 0
    threads: int = 1
    start: Solution | None = None
    model: Path | None = None
    on_progress: Callable[[float, float | None], None] | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**31:
            raise InputError(f"the seed must be from 0 to {2**31 - 1}, not {self.seed}")
        if not 1 <= self.threads <= 256:
            raise InputError(f"threads must be from 1 to 256, not {self.threads}")


class TracePoint(NamedTuple):
    """A new best cost, in the instance's units, and when the solver found it."""

    seconds: float
    iteration: int | None
    cost: float


@dataclass(frozen=True)
class Answer:
    """A solver's best routes, or None if it found none, and its progress towards them.

    `startup_seconds` is time that the budget does not cover, such as starting a Java machine.
    `idle_seconds` is wall time after the budget in which the solver was paused.
    `was_interrupted` says that Ctrl-C cut the search short.
    """

    solution: Solution | None
    trace: tuple[TracePoint, ...] = ()
    startup_seconds: float = 0.0
    idle_seconds: float = 0.0
    was_interrupted: bool = False


class DeclinedError(Exception):
    """Raised by a solver that will not take an instance; the message is the reason."""


@dataclass(frozen=True)
class NoParameters:
    """The parameters of a solver that has none."""


def parameter(default: Any, meaning: str) -> Any:
    """Declare a field of a solver's parameter dataclass, with the text that users see."""
    return field(default=default, metadata={"meaning": meaning})


@dataclass(frozen=True)
class Solver:
    """A solver and what the lake needs to know about it.

    Attributes
    ----------
    revision
        Changes whenever the same seed and iterations would give other routes.
    solve
        Takes the instance, the request and an object of the `parameters` type.
    parameters
        A frozen dataclass whose fields come from `parameter`, or `dict` to accept any.
    is_seeded
        False when the seed changes nothing, so that repeats are not independent samples.
    warm_up
        Imports and compiles, before the clock starts, all that solving an instance will need.
    packages
        The distributions whose versions are recorded with each run.
    """

    name: str
    summary: str
    revision: str
    solve: Callable[[Instance, Request, Any], Answer]
    supports: frozenset[Trait]
    parameters: type = NoParameters
    is_seeded: bool = True
    needs_model: bool = False
    warm_up: Callable[[Instance], None] | None = None
    packages: tuple[str, ...] = ()


def traits_of(instance: Instance, request: Request) -> list[Trait]:
    """What a solver must support to take this instance and request."""
    is_present = {
        Trait.FLEET_LIMIT: instance.fleet_limit is not None,
        Trait.ROUTE_LENGTH: instance.route_length_limit is not None,
        Trait.TIME_WINDOWS: instance.time_windows is not None,
        Trait.MATRIX: instance.matrix is not None,
        Trait.ASYMMETRY: not instance.is_symmetric,
        Trait.NO_COORDINATES: instance.coordinates is None,
        Trait.VEHICLES_FIRST: instance.objective is Objective.VEHICLES_FIRST,
        Trait.ITERATIONS: request.budget.iterations is not None,
        Trait.WARM_START: request.start is not None,
        Trait.THREADS: request.threads > 1,
    }
    return [trait for trait, present in is_present.items() if present]
