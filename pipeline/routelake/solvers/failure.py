"""How a solver's failure is put into words."""

import signal


class SolverError(RuntimeError):
    """A program failed. The message completes a sentence that starts with the solver's name."""


def describe_exit(code: int) -> str:
    """An exit code in words. As in `subprocess`, a negative one is a signal."""
    if code >= 0:
        return f"exited with code {code}"
    hint = ", perhaps for lack of memory" if -code == signal.SIGKILL else ""
    return f"was ended by signal {-code} ({signal.strsignal(-code)}){hint}"
