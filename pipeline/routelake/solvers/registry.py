"""The built-in solvers by name. A solver's module is imported only when it is asked for."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from pkgutil import resolve_name
from typing import Any

from routelake.problem.errors import InputError
from routelake.solvers.contract import Solver

DEFAULT_SOLVER = "routelake"

BUILT_IN = {
    "routelake": "routelake.solvers.plain:BEST",
    "routelake-plain": "routelake.solvers.plain:PLAIN",
    "gls": "routelake.solvers.gls:GLS",
    "kgls": "routelake.solvers.gls:KGLS",
    "gls-learned": "routelake.solvers.gls_learned:SOLVER",
    "cw64-ps": "routelake.solvers.savings:SOLVER",
    "ortools": "routelake.solvers.ortools:SOLVER",
    "pyvrp": "routelake.solvers.pyvrp:SOLVER",
    "hgs": "routelake.solvers.hgs:SOLVER",
    "ails": "routelake.solvers.ails:SOLVER",
}


def find_solver(name: str) -> Solver:
    """The built-in solver of that name."""
    if name not in BUILT_IN:
        raise InputError(f"unknown solver {name!r}; choose from {', '.join(BUILT_IN)}")
    return resolve_name(BUILT_IN[name])


def parse_parameters(solver: Solver, settings: Mapping[str, Any]) -> Any:
    """Check a user's settings, which may be text, and fill in the solver's defaults."""
    if solver.parameters is dict or not settings:
        return solver.parameters(**settings)
    from pydantic import TypeAdapter, ValidationError  # slow to import, and seldom needed

    known = [field.name for field in fields(solver.parameters)]
    if unknown := [key for key in settings if key not in known]:
        offered = ", ".join(known) or "none"
        raise InputError(f"{solver.name} has no parameter {unknown[0]!r}; it has {offered}")
    try:
        return TypeAdapter(solver.parameters).validate_python(dict(settings))
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join([solver.name, *map(str, fault["loc"][:1])])
        raise InputError(f"{place}: {fault['msg'].removeprefix('Value error, ')}") from None


def parameter_values(parameters: Any) -> dict[str, Any]:
    """Parsed parameters as plain data, defaults included."""
    return dict(parameters) if isinstance(parameters, dict) else asdict(parameters)
