"""The process of a job: `python -m routelake.study.job PLAN module:function [ARGUMENT...]`."""

import gc
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from routelake.lake.files import explaining_disk_faults
from routelake.problem.errors import InputError
from routelake.study.plan import Plan

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def main(plan_file: str, target: str, *arguments: str) -> None:
    # A scheduler warns with a signal before it kills, which leaves time to store finished runs.
    for number in _ENDING_SIGNALS:
        signal.signal(number, _end)
    plan = Plan.load(Path(plan_file))
    try:
        with explaining_disk_faults(plan.lake.root):
            resolve_name(f"{__package__}.{target}")(plan, *arguments)
    except InputError as error:
        with suppress(OSError):
            plan.refusal_file.write_text(str(error), encoding="utf-8")
        sys.exit(f"Error: {error}")
    except Exception:
        with suppress(OSError):
            plan.crash_file.write_text(traceback.format_exc(), encoding="utf-8")
        raise
    gc.freeze()  # searching Numba's objects for garbage would only delay the exit


def _end(number: int, _: object) -> None:
    for other in _ENDING_SIGNALS:
        signal.signal(other, signal.SIG_IGN)  # a second signal must not cut the storing short
    sys.exit(128 + number)


if __name__ == "__main__":
    main(*sys.argv[1:])
