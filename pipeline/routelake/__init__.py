"""A laboratory for vehicle-routing heuristics.

Each command is also a function here, such as `routelake.solve`, imported when first used.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from routelake.api.check import check
    from routelake.api.init import init
    from routelake.api.measure import measure
    from routelake.api.merge import merge
    from routelake.api.prune import prune
    from routelake.api.run import run
    from routelake.api.solve import solve
    from routelake.api.solvers import solvers
    from routelake.api.sql import sql
    from routelake.formats.reading import read_instance, read_solution
    from routelake.problem.errors import InputError

__all__ = [
    "InputError",
    "check",
    "init",
    "measure",
    "merge",
    "prune",
    "read_instance",
    "read_solution",
    "run",
    "solve",
    "solvers",
    "sql",
]

_OUTSIDE_API = {
    "InputError": "problem.errors",
    "read_instance": "formats.reading",
    "read_solution": "formats.reading",
}


def _public(name: str) -> Any:
    return getattr(import_module(f"{__name__}.{_OUTSIDE_API.get(name, f'api.{name}')}"), name)


class _VerbAndPackage(ModuleType):
    """A subpackage that shares its name with a verb, and so must serve as both."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return _public(self.__name__.rpartition(".")[2])(*arguments, **keywords)

    @property
    def __signature__(self) -> Any:
        from inspect import signature

        return signature(_public(self.__name__.rpartition(".")[2]))


class _Root(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        is_package = name in ("measure", "solvers")
        return import_module(f"{__name__}.{name}") if is_package else _public(name)

    def __setattr__(self, name: str, value: Any) -> None:
        # Python binds each subpackage here as it imports it, which would hide the verb.
        if name in __all__ and type(value) is ModuleType:
            value.__class__ = _VerbAndPackage
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *__all__})


sys.modules[__name__].__class__ = _Root
