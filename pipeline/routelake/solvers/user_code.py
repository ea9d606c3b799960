"""Import a user's `module:name`, and find the source files that it is made of."""

import ast
import importlib
import sys
from collections.abc import Iterator
from importlib.machinery import all_suffixes
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from routelake.problem.errors import InputError

_added_folders: set[str] = set()


def import_target(target: str, folder: Path) -> tuple[Any, list[Path]]:
    """The object `module:name`, from the folder or else installed, and the files of its code."""
    module, _, name = target.partition(":")
    if not all(part.isidentifier() for part in f"{module}.{name}".split(".")):
        raise InputError(f"{target!r} is not of the form module:name, such as my_solver:solve")
    local = modules_under(folder, module)
    _look_in(folder)
    try:
        origin = getattr(importlib.import_module(module), "__file__", None)
        if module in local and not (origin and local[module].samefile(origin)):
            raise ImportError(f"an installed module is also called {module}; rename yours")
        found = resolve_name(target)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import {target}: {type(error).__name__}: {error}") from None
    if module not in local and origin:
        depth = module.count(".") + (Path(origin).stem == "__init__")
        local = modules_under(Path(origin).parents[depth], module, module.split(".")[0])
    return found, list(local.values())


def _look_in(folder: Path) -> None:
    # An earlier study in this process may have had other code under the same names.
    for earlier in _added_folders:
        sys.path[:] = [entry for entry in sys.path if entry != earlier]
        for name, module in list(sys.modules.items()):
            place = getattr(module, "__dict__", {}).get("__file__") or ""
            if place.startswith(tuple(f"{earlier}/{name.partition('.')[0]}{end}" for end in "./")):
                del sys.modules[name]
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # last, so that a user's file never stands in for a library
        _added_folders.add(str(folder))
    importlib.invalidate_caches()


def modules_under(root: Path, module: str, package: str | None = None) -> dict[str, Path]:
    """The file of a module and of all that it imports from under `root`, with nothing run.

    With `package`, imports are followed only within that package.
    """
    files: dict[str, Path] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if not name or name in files or package not in (None, name.split(".")[0]):
            continue
        waiting.append(name.rpartition(".")[0])
        stem = root.joinpath(*name.split("."))
        candidates = [stem / "__init__.py", *(Path(f"{stem}{end}") for end in all_suffixes())]
        if file := next((path for path in candidates if path.is_file()), None):
            files[name] = file
            waiting += _imports(file, file.parent.relative_to(root).parts)
    return files


def script_sources(script: Path) -> list[Path]:
    """The files that a Python script imports from its own folder."""
    imported = (modules_under(script.parent, name) for name in _imports(script, ()))
    return [file for files in imported for file in files.values()]


def _imports(file: Path, package: tuple[str, ...]) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes() if file.suffix == ".py" else "")
    except (SyntaxError, ValueError):  # perhaps for another Python; running it will tell
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            for alias in node.names:
                yield ".".join(filter(None, [*base, node.module, alias.name]))
