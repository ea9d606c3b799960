"""Instance features and solution metrics."""

from typing import Unpack

from routelake.api.inputs import ReadOptions, as_instance, as_stated, file_of
from routelake.formats.text import PathLike
from routelake.measure.registry import measure_instance, measure_solution
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution


def measure(
    instance: Instance | PathLike,
    solution: Solution | PathLike | None = None,
    **options: Unpack[ReadOptions],
) -> dict[str, float | None]:
    """The features of an instance or, given a solution, that solution's metrics, by name.

    A value is None where it is undefined, as shapes are without coordinates. `options` are those
    of `read_instance`.
    """
    problem = as_instance(instance, **options)
    if solution is None:
        return measure_instance(problem)
    routes = as_stated(solution, problem).solution
    try:
        return measure_solution(problem, routes)
    except InputError as error:
        raise InputError(error.cause, file_of(solution)) from None
