"""Verbs take an instance or a solution either as a file or as an object."""

from typing import TypedDict, Unpack

from routelake.formats.reading import read_instance, read_stated_solution
from routelake.formats.sol import StatedSolution
from routelake.formats.text import PathLike
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution


class ReadOptions(TypedDict, total=False):
    """The keywords of `read_instance`."""

    distances: str | None
    objective: str | None
    capacity: float | None
    depot: str | None
    matrix: PathLike | None


def as_instance(instance: Instance | PathLike, **options: Unpack[ReadOptions]) -> Instance:
    if not isinstance(instance, Instance):
        return read_instance(instance, **options)
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"{given[0]} applies to a file, not to an instance that is already read")
    return instance


def as_stated(solution: Solution | PathLike, instance: Instance) -> StatedSolution:
    if isinstance(solution, Solution):
        return StatedSolution(Solution.of(solution.routes), None)
    return read_stated_solution(solution, instance)


def file_of(given: Instance | Solution | PathLike | None) -> PathLike | None:
    """The file to name in a message, if there is one."""
    return None if isinstance(given, Instance | Solution) else given
