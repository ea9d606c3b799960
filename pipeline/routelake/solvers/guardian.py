"""The process between a supervisor and its worker, which lets no solver outlive either.

A solver may hold the interpreter lock for ever, so the worker cannot be trusted to end itself.
Standard input is a lifeline: it closes when the supervisor lets go of it or is killed. The
worker's exit code goes to standard output.
"""

import ctypes
import os
import signal
import sys
import threading
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def main(channel: int) -> None:
    """Fork the worker, wait until it or the supervisor has gone, and end all that is left."""
    if sys.platform == "linux":  # adopt orphans, so that even a daemon stays a descendant
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    worker = os.fork()
    if worker == 0:
        _become_worker(channel)
        return
    os.close(channel)
    signal.signal(signal.SIGTERM, lambda *_: _kill(worker))
    threading.Thread(target=_kill_when_abandoned, args=[worker], daemon=True).start()
    while (ended := os.wait())[0] != worker:
        pass
    _end_descendants()
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), str(os.waitstatus_to_exitcode(ended[1])).encode())
    os.killpg(0, signal.SIGKILL)  # where orphans cannot be adopted, they are still in this group


def _become_worker(channel: int) -> None:
    os.set_inheritable(channel, False)
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    from routelake.solvers.worker import serve  # libraries may start threads, so fork first

    serve(channel)


def _kill_when_abandoned(worker: int) -> None:
    os.read(sys.stdin.fileno(), 1)
    _kill(worker)


def _end_descendants() -> None:
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            _kill(process.pid)
        with suppress(ChildProcessError):
            os.wait()


def _kill(process_id: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(process_id, signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]))
