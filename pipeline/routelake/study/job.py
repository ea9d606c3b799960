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


def main(plan_file: str, target: str, *arguments: str) -> None:
    # A scheduler warns with this signal before it kills, which leaves time to store finished runs.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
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


if __name__ == "__main__":
    main(*sys.argv[1:])
