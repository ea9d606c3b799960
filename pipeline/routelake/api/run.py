"""Run a study."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from routelake.formats.text import PathLike
from routelake.lake.files import disk_fault
from routelake.lake.layout import DEFAULT_LAKE
from routelake.problem.errors import InputError
from routelake.study.launch import Launch, launch_for
from routelake.study.locator import DEFAULT_STUDY, find_study
from routelake.study.plan import Plan, Tally
from routelake.study.session import planned
from routelake.study.wiring import job_environment

_SECONDS_BETWEEN_LOOKS = 0.5
_FULL_DISK_BYTES = 1_000_000


class WorkflowError(RuntimeError):
    """A job of the workflow failed. Runs that were stored are kept."""


@dataclass(frozen=True)
class RunResult:
    """Where the report is, and how the runs ended. Both are None after a dry run."""

    report: Path | None
    tally: Tally | None


def run(
    study: PathLike = DEFAULT_STUDY,
    *,
    lake: PathLike = DEFAULT_LAKE,
    profile: PathLike | None = None,
    retry_failed: bool = False,
    snakemake_arguments: Sequence[str] = (),
    tell: Callable[[str], None] = lambda line: print(line, file=sys.stderr),
    on_progress: Callable[[int, int], None] | None = None,
) -> RunResult:
    """Make all that a study lacks. A failed run is a row in the lake, not an exception.

    Parameters
    ----------
    study, profile
        A built-in one by its name, or a study's file and a profile's folder.
    retry_failed
        Try again each run that has no solution.
    tell, on_progress
        Called with each line of news, and now and then with the runs made and the runs to make.

    Raises
    ------
    InputError
        For a study or file that cannot be used, or a full disk.
    WorkflowError
        If a job fails.
    """
    study_file = find_study(os.fspath(study))
    launch = launch_for(profile, study_file.parent, snakemake_arguments)
    with planned(study_file, lake, retry_failed=retry_failed, cores=launch.cores, tell=tell) as (
        plan,
        lock,
    ):
        if _follow(launch, plan, lock, tell, on_progress) != 0:
            raise _cause_of_failure(plan)
        tally = plan.tally()
    return RunResult(plan.lake.report if tally else None, tally)


def _cause_of_failure(plan: Plan) -> Exception:
    refusal, crash = (
        file.read_text(encoding="utf-8") if file.exists() else ""
        for file in (plan.refusal_file, plan.crash_file)
    )
    if refusal:
        return InputError(refusal)
    # On a full disk, a job cannot even leave word of why it failed.
    if shutil.disk_usage(plan.lake.root).free < _FULL_DISK_BYTES:
        return disk_fault(errno.ENOSPC, plan.lake.root)
    logs = plan.lake.logs(plan.study.name)
    words = f"the study stopped. Stored runs are kept, and the jobs' logs are in {logs}"
    return WorkflowError(f"{words}\n{crash}".strip())


def _follow(
    launch: Launch,
    plan: Plan,
    lock: IO[str],
    tell: Callable[[str], None],
    on_progress: Callable[[int, int], None] | None,
) -> int:
    """Run Snakemake to its end. It shares the lock, which so holds if only we are killed."""
    with subprocess.Popen(
        launch.arguments,
        cwd=plan.lake.root,
        env=os.environ | job_environment(plan),
        stderr=subprocess.PIPE,
        errors="replace",
        pass_fds=[lock.fileno()],
    ) as snakemake:
        relay = threading.Thread(target=_relay, args=(snakemake.stderr, launch, tell))
        relay.start()
        try:
            while relay.is_alive() and snakemake.poll() is None:
                relay.join(_SECONDS_BETWEEN_LOOKS)
                if on_progress is not None:
                    on_progress(*plan.progress())
        except KeyboardInterrupt:
            snakemake.wait()  # it got Ctrl-C too, and its jobs are storing what they have
            raise
        except BaseException:
            _interrupt(snakemake.pid)
            snakemake.wait()
            raise
        finally:
            relay.join(_SECONDS_BETWEEN_LOOKS * 4)
    return snakemake.returncode


def _interrupt(process_id: int) -> None:
    """Do to Snakemake and its jobs what Ctrl-C would. Solvers have their own process groups."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(process_id)
        for process in [root, *root.children(recursive=True)]:
            with suppress(ProcessLookupError):
                if os.getpgid(process.pid) == os.getpgrp():
                    os.kill(process.pid, signal.SIGINT)


def _relay(lines: IO[str], launch: Launch, tell: Callable[[str], None]) -> None:
    for line in lines:
        if launch.is_news(line):
            tell(line.rstrip())
