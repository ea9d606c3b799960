"""Describe the built-in solvers."""

from dataclasses import dataclass, fields
from typing import Any

from routelake.solvers.contract import Solver, Trait
from routelake.solvers.registry import BUILT_IN, DEFAULT_SOLVER, find_solver, parameter_values


@dataclass(frozen=True)
class Parameter:
    """A setting that `--set` and studies can change."""

    name: str
    default: Any
    meaning: str


@dataclass(frozen=True)
class SolverDescription:
    """A solver. It declines an instance or request with any trait that it does not support."""

    name: str
    summary: str
    revision: str
    is_default: bool
    is_seeded: bool
    needs_model: bool
    supports: tuple[Trait, ...]
    parameters: tuple[Parameter, ...]


def solvers() -> list[SolverDescription]:
    """The built-in solvers, their parameters, and what each supports."""
    return [_describe(find_solver(name)) for name in BUILT_IN]


def _describe(solver: Solver) -> SolverDescription:
    defaults = parameter_values(solver.parameters())
    declared = fields(solver.parameters) if defaults else ()
    return SolverDescription(
        name=solver.name,
        summary=solver.summary,
        revision=solver.revision,
        is_default=solver.name == DEFAULT_SOLVER,
        is_seeded=solver.is_seeded,
        needs_model=solver.needs_model,
        supports=tuple(trait for trait in Trait if trait in solver.supports),
        parameters=tuple(
            Parameter(f.name, defaults[f.name], f.metadata["meaning"]) for f in declared
        ),
    )
