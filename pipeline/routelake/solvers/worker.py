"""The child process in which a supervisor's attempts run, one after another."""

import faulthandler
import resource
import traceback
from dataclasses import replace
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.solvers.attempt import Attempt, Status, attempt
from routelake.solvers.contract import Answer, Request
from routelake.solvers.failure import SolverError
from routelake.solvers.spec import SolverSpec

CLOCK_STARTED = "clock started"
CLOCK_STOPPED = "clock stopped"

_load = cache(SolverSpec.load)


def serve(descriptor: int) -> None:
    """Answer each job with an `Attempt`, after saying when its clock starts and stops."""
    faulthandler.enable(all_threads=False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a thousand crashes must not fill the disk
    channel = Connection(descriptor)
    while True:
        try:
            job = channel.recv()
        except EOFError:
            return
        channel.send(_run(channel, *job))


def _run(
    channel: Connection, spec: SolverSpec, instance: Instance, request: Request, settings: dict
) -> Attempt:
    def solve(*arguments: Any) -> Answer:
        channel.send(CLOCK_STARTED)
        answer = solver.solve(*arguments)
        channel.send(CLOCK_STOPPED)
        return answer

    try:
        solver = _load(spec)
        parameters = solver.parameters(**settings)
        return attempt(replace(solver, solve=solve), instance, request, parameters)
    except SolverError as error:
        return Attempt(Status.CRASHED, f"{spec.name} {error}")
    except InputError as error:
        return Attempt(Status.CRASHED, str(error))
    except Exception as error:
        traceback.print_exc()
        return Attempt(Status.CRASHED, f"{spec.name} raised {type(error).__name__}")
