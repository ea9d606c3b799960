"""Which solver to run, as plain data that can cross to another process or into a plan."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from routelake.problem.errors import InputError
from routelake.solvers.contract import Solver
from routelake.solvers.identity import digest_of
from routelake.solvers.registry import find_solver


@dataclass(frozen=True)
class SolverSpec:
    """A built-in solver by its name alone, or a user's by one of three sources.

    Attributes
    ----------
    command
        A program and its arguments, with placeholders such as `{instance}` and `{solution}`.
    function
        `module:name`, where the module is in `folder` or is installed.
    entry_point
        A name in the `routelake.solvers` group of an installed package.
    folder
        Where relative paths and modules are looked for: the folder of the study file.
    files
        More files or glob patterns whose content is part of the solver's identity.
    """

    name: str
    command: tuple[str, ...] | None = None
    function: str | None = None
    entry_point: str | None = None
    folder: Path = Path()
    files: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if [self.command, self.function, self.entry_point].count(None) < 2:
            raise InputError(f"solver {self.name}: give one of command, function and entry_point")
        # Lists and text are accepted, so that a spec can be read back from JSON.
        if self.command is not None:
            object.__setattr__(self, "command", tuple(self.command))
        object.__setattr__(self, "files", tuple(self.files))
        object.__setattr__(self, "folder", Path(self.folder).absolute())

    def check(self, parameter_names: Collection[str]) -> None:
        """Raise `InputError` for what would make every run fail, such as a misspelt parameter."""
        from routelake.solvers import adapter, command, function

        if self.command is not None:
            command.check_parameters(self.command, parameter_names)
        elif target := self._target():
            function.check_parameters(target, self.folder, parameter_names)
        else:
            for package in sorted(adapter.PEER_PACKAGES.intersection(self.load().packages)):
                adapter.import_peer(package)
            if self.name == "ails":
                from routelake.solvers.ails import find_java

                find_java()

    def file_keys(self, parameters: Mapping[str, Any]) -> tuple[str, ...]:
        """A hash of each file that a command gets as a parameter."""
        from routelake.solvers.command import parameter_files

        files = parameter_files(parameters, self.folder) if self.command else {}
        return tuple(digest_of(files[name]) for name in sorted(files))

    def _target(self) -> str:
        from routelake.solvers.function import entry_point_target

        return entry_point_target(self.entry_point) if self.entry_point else self.function or ""

    def load(self) -> Solver:
        """Find the solver, or raise `InputError`. A user's revision is a hash of its content."""
        if self.command is self.function is self.entry_point is None:
            return find_solver(self.name)
        from routelake.solvers import command, function  # built-in solvers need neither

        try:
            if self.command is not None:
                return command.command_solver(self.name, self.command, self.folder, self.files)
            return function.function_solver(self.name, self._target(), self.folder, self.files)
        except InputError as error:
            raise InputError(f"solver {self.name}: {error}") from None
