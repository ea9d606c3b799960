"""How a solver's failure is put into words."""

import signal
import time

_OUTSIDE_SIGNALS = (signal.SIGTERM, signal.SIGKILL, signal.SIGHUP)
_LINGER_SECONDS = 1.0


class SolverError(RuntimeError):
    """A program failed. The message completes a sentence that starts with the solver's name."""


def explain_exit(code: int) -> str:
    """An exit code in words. As in `subprocess`, a negative one is a signal.

    A scheduler that cancels a job signals its processes one by one. After such a signal this waits
    for our own turn, so that a cancelled run is never stored as the solver's crash.
    """
    if -code in _OUTSIDE_SIGNALS or code - 128 in _OUTSIDE_SIGNALS:
        time.sleep(_LINGER_SECONDS)
    if code >= 0:
        return f"exited with code {code}"
    hint = ", perhaps for lack of memory" if -code == signal.SIGKILL else ""
    return f"was ended by signal {-code} ({signal.strsignal(-code)}){hint}"
