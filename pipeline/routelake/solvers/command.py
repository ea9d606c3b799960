"""A user's program as a solver: it gets an instance file, and writes a solution file."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from routelake.formats.limits import MOST_MATRIX_NODES
from routelake.formats.reading import read_solution
from routelake.formats.vrplib import write_vrplib
from routelake.problem.distances import Convention
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.solvers.contract import Answer, DeclinedError, Request, Solver, Trait
from routelake.solvers.failure import SolverError, explain_exit
from routelake.solvers.identity import digest_of, files_matching, revision_of
from routelake.solvers.offers import OFFERED, offered_values, traits_for
from routelake.solvers.user_code import modules_under, script_sources

NO_LIMIT = 1_000_000_000
"""What stands for the kind of budget that is not in force."""

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([A-Za-z_][\w-]*)\}")
_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|java|julia|node|perl|Rscript|ruby|(ba|z)?sh|env")
_SCRIPT = re.compile(r"[\w./][\w./-]*\.(py|jar|jl|sh)")
_OWN_PLACEHOLDERS = {"instance", "solution", "python", "distances", "objective", *OFFERED}
_STATED_BY_VRPLIB = (Convention.ROUND, Convention.CEIL, Convention.FLOOR)


def command_solver(name: str, command: Sequence[str], folder: Path, files: Sequence[str]) -> Solver:
    """Make a solver of a command template, whose relative paths start from `folder`."""
    wanted = placeholders_in(command)
    if missing := [key for key in ("instance", "solution") if key not in wanted]:
        raise InputError(f"the command, a list of arguments, needs {{{missing[0]}}}")
    program, *rest = command
    located = [_locate_program(program, folder), *(_locate(word, folder) for word in rest)]
    template = [
        text if path is None else text + str(path).replace("{", "{{").replace("}", "}}")
        for text, path in located
    ]
    words = [text + digest_of(path) if path and path.is_file() else word
             for word, (text, path) in zip(command, located, strict=True)]  # fmt: skip
    sources = [*_python_sources(located, folder), *files_matching(files, folder)]

    def solve(instance: Instance, request: Request, parameters: dict[str, Any]) -> Answer:
        check_parameters(command, parameters)
        given = offered_values(request, wanted).items()
        values: dict[str, Any] = {key: NO_LIMIT if value is None else value for key, value in given}
        values |= {"distances": _convention_in_file(instance), "objective": instance.objective}
        values |= parameters | parameter_files(parameters, folder)
        return _run(template, folder, instance, values)

    return Solver(
        name=name,
        summary=f"The command {' '.join(command)}",
        revision=revision_of(words, sources),
        solve=solve,
        supports=traits_for(wanted) - (set() if "objective" in wanted else {Trait.VEHICLES_FIRST}),
        parameters=dict,
        is_seeded="seed" in wanted,
    )


def placeholders_in(command: Sequence[str]) -> set[str]:
    """The names in braces. Doubled braces stand for themselves."""
    return {name for word in command for name in _PLACEHOLDER.findall(word) if name}


def check_parameters(command: Sequence[str], parameters: Collection[str]) -> None:
    """Refuse a placeholder without a value, and a value that would never reach the program."""
    needed = placeholders_in(command) - _OWN_PLACEHOLDERS
    if unset := sorted(needed - set(parameters)):
        raise InputError(f"the command has {{{unset[0]}}}, but no parameter gives it a value")
    if unused := sorted(set(parameters) - needed):
        raise InputError(f"the parameter {unused[0]} has no placeholder of its own in the command")


def parameter_files(parameters: Mapping[str, Any], folder: Path) -> dict[str, Path]:
    """The parameters whose values name existing files, counting from `folder`."""
    paths = {name: folder / value for name, value in parameters.items() if isinstance(value, str)}
    return {name: path for name, path in paths.items() if os.path.isfile(path)}  # noqa: PTH113


def _locate_program(program: str, folder: Path) -> tuple[str, Path | None]:
    # An interpreter is not the solver: upgrading Python must not discard a week of runs.
    if program == "{python}":
        return program, None
    beside = folder / Path(program).expanduser()
    found = beside if beside.is_file() else "/" not in program and shutil.which(program)
    if not found and " " in program:
        raise InputError(f"no program is called {program!r}; put one argument to an item")
    if not found:
        raise InputError(f"the program {program!r} is neither in {folder} nor on the PATH")
    if not os.access(found, os.X_OK):
        raise InputError("is not executable; use chmod +x, or put its interpreter first", found)
    if "/" not in program and found != beside and _INTERPRETER.fullmatch(program):
        return program, None
    return "", Path(found).absolute()


def _locate(word: str, folder: Path) -> tuple[str, Path | None]:
    """Split an argument into text and the existing file, or `./folder`, that it ends with."""
    option, equals, value = word.partition("=")
    for text, name in ("", word), (option + equals, value):
        path = folder / name
        if os.path.isfile(path) or (name.startswith(".") and os.path.isdir(path)):  # noqa: PTH112, PTH113
            return text, path
    if _SCRIPT.fullmatch(word):
        raise InputError(f"there is no script {word} in {folder}")
    return word, None


def _python_sources(located: list[tuple[str, Path | None]], folder: Path) -> Iterator[Path]:
    previous = None
    for text, path in located:
        if path is not None and path.suffix == ".py":
            yield from script_sources(path)
        elif previous == "-m" and text.replace(".", "_").isidentifier():
            yield from modules_under(folder, f"{text}.__main__").values()
        previous = text


def _run(template: list[str], folder: Path, instance: Instance, values: dict[str, Any]) -> Answer:
    started = time.perf_counter()
    with tempfile.TemporaryDirectory(prefix="routelake-") as scratch:
        instance_file, solution_file = Path(scratch, "instance.vrp"), Path(scratch, "solution.sol")
        numbered = _as_handed_over(instance, "distances" in placeholders_in(template))
        write_vrplib(numbered, instance_file)
        values |= {"instance": instance_file, "solution": solution_file, "python": sys.executable}
        arguments = [_fill(word, values) for word in template]
        environment = dict(os.environ)
        if "-m" in template:
            search_path = filter(None, [str(folder), environment.get("PYTHONPATH")])
            environment["PYTHONPATH"] = os.pathsep.join(search_path)
        writing = time.perf_counter() - started
        if code := subprocess.call(arguments, cwd=scratch, env=environment):
            raise SolverError(explain_exit(code))
        if not solution_file.is_file() or not solution_file.stat().st_size:
            return Answer(None, startup_seconds=writing)
        try:
            return Answer(read_solution(solution_file, numbered), startup_seconds=writing)
        except InputError as error:
            raise SolverError(f"wrote a solution that cannot be read: {error.cause}") from None


def _convention_in_file(instance: Instance) -> Convention:
    is_great_circle = instance.distances is Convention.GREAT_CIRCLE
    return Convention.EXPLICIT if is_great_circle else instance.distances


def _as_handed_over(instance: Instance, is_told_distances: bool) -> Instance:
    """The same problem with numbered customers, in a form that no VRPLIB reader mistakes.

    `EUC_2D` means rounding, so a program that is not told otherwise gets a matrix.
    """
    numbered = replace(instance, ids=None)
    convention = _convention_in_file(instance)
    if convention in _STATED_BY_VRPLIB or (is_told_distances and convention != Convention.EXPLICIT):
        return numbered
    if len(instance.demands) > MOST_MATRIX_NODES:
        advice = "" if convention is Convention.EXPLICIT else "; pass {distances} to the program"
        raise DeclinedError(f"{instance.distances} distances make too large a matrix{advice}")
    return replace(numbered, distances=Convention.EXPLICIT, matrix=instance.full_matrix())


def _fill(word: str, values: Mapping[str, Any]) -> str:
    def text_for(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        value = values[match[1]]
        if match[1] == "seconds":  # many programs take only whole seconds, and not "10.0"
            return f"{value:.12g}"
        return str(value).lower() if isinstance(value, bool) else str(value)

    return _PLACEHOLDER.sub(text_for, word)
