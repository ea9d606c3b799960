"""The decorators that turn Python functions into cached machine code.

Numba notices an edit to a kernel's own file, but not to the kernels that it calls. Each module's
cache folder is therefore named after its source and all the source that it imports, which is why
kernel modules import with `from routelake.folder.module import name`.
"""

import hashlib
import logging
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite import binding
from numba.core import event
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (routelake\.[\w.]+) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may allocate, and it releases the GIL."""
    # Numba reads this setting while it decorates, so other users of Numba keep their own folder.
    usual_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_folder(function.__module__))
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    finally:
        numba.config.CACHE_DIR = usual_folder


def routine(function: Function) -> Function:
    """Compile a function that kernels call and that allocates nothing.

    Without reference counting, passing named state between routines costs nothing.
    """
    return numba.njit(_nrt=False, no_cfunc_wrapper=True, error_model="numpy")(function)


def inlined(function: Function) -> Function:
    """Compile a small `routine` that is always merged into its callers."""
    options = {"_nrt": False, "no_cfunc_wrapper": True, "forceinline": True}
    return numba.njit(**options, error_model="numpy")(function)


widened: Callable[[Any], int] = numba.int64
"""Makes a constant or a narrow number a plain integer, so that callees compile only once."""


class _CompileNotice(event.Listener):
    """Says once why a first call is slow."""

    is_given = False

    def on_start(self, start: event.Event) -> None:
        if not self.is_given and start.data["dispatcher"].__module__.startswith("routelake."):
            self.is_given = True
            logging.getLogger("routelake").warning(
                "Compiling kernels, once. This can take a minute."
            )

    def on_end(self, end: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


@cache
def _cache_folder(module: str) -> Path:
    root = os.environ.get("ROUTELAKE_CACHE") or user_cache_path("routelake")
    # One folder per processor, so that unlike nodes never race to rewrite one index file.
    processor = binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    return Path(root) / "kernels" / _digest(processor + numba.__version__ + _fingerprint(module))


@cache
def _fingerprint(module: str) -> str:
    path = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    if not path.is_file():
        return module
    source = path.read_text(encoding="utf-8")
    return _digest(source + "".join(map(_fingerprint, _IMPORT.findall(source))))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
