import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from routelake.solvers import failure
from routelake.solvers.attempt import Status
from routelake.solvers.contract import Budget, Request
from routelake.solvers.spec import SolverSpec
from routelake.solvers.supervisor import Deadlines, Supervisor

SOLVERS = """
import ctypes, os, re, subprocess, sys, time
from pathlib import Path
from routelake.solvers.contract import Answer, Solver, Trait
from routelake.problem.solution import Solution

def solve(instance, fault=None, note=None):
    if note:
        Path(note).write_text(f"{os.getpid()} {os.environ['OMP_NUM_THREADS']}")
    if fault:
        print("x" * 100_000, "last words", file=sys.stderr)
    match fault:
        case "raise": raise KeyError("no such depot")
        case "segfault": ctypes.string_at(0)
        case "exit": sys.exit(3)
        case "kill": os.kill(os.getpid(), 9)
        case "overload": return [[1, 2, 3, 4]]
        case "cheat":
            instance.demands[:] = 0
            return [[1, 2, 3, 4]]
        case "nonsense": return 68
        case "give up": return None
    return [[1, 2], [3, 4]]

def hang(instance, note):
    daemon = subprocess.check_output(
        "sleep 600 >/dev/null & echo $!", shell=True, start_new_session=True, text=True
    )
    child = subprocess.Popen(["sleep", "600"])
    Path(note + ".part").write_text(f"{os.getpid()} {child.pid} {daemon}")
    os.rename(note + ".part", note)
    re.match("(a*)*b", "a" * 100)  # never lets go of the interpreter lock

SLOW_TO_COMPILE = Solver(
    "slow", "", "1", lambda *_: Answer(Solution.of([[1, 2], [3, 4]])), frozenset(Trait),
    warm_up=lambda _: time.sleep(1.5),
)
"""
BRIEFLY = Request(Budget(seconds=0.01))


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "faulty.py").write_text(SOLVERS)
    return lambda name="solve": SolverSpec("mine", function=f"faulty:{name}", folder=tmp_path)


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("waited in vain")


def survivors(note):
    alive = []
    for process_id in map(int, note.read_text().split()):
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(process_id).status() != psutil.STATUS_ZOMBIE:
                alive.append(process_id)
    return alive


def test_attempts_share_one_child_with_limited_threads(spec, cross, tmp_path):
    notes = [tmp_path / "first", tmp_path / "second"]
    with Supervisor() as supervisor:
        for note in notes:
            assert supervisor.attempt(spec(), cross, BRIEFLY, {"note": str(note)}).cost == 68
    child, threads = notes[0].read_text().split()
    assert notes[1].read_text() == notes[0].read_text()
    assert (int(child) != os.getpid(), threads) == (True, "1")
    assert not psutil.pid_exists(int(child))


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ("raise", Status.CRASHED, "KeyError: 'no such depot'"),
        ("segfault", Status.CRASHED, "signal 11"),
        ("exit", Status.CRASHED, "exited with code 3"),
        ("kill", Status.CRASHED, "lack of memory"),
        ("nonsense", Status.CRASHED, "expected a list of routes"),
        ("overload", Status.INFEASIBLE, "carries 20, over the capacity of 10"),
        ("cheat", Status.INFEASIBLE, "carries 20"),
        ("give up", Status.NO_SOLUTION, "no feasible solution"),
    ],
)
def test_a_fault_is_a_result_and_the_next_attempt_goes_on(spec, cross, fault, status, words):
    with Supervisor() as supervisor:
        failed = supervisor.attempt(spec(), cross, BRIEFLY, {"fault": fault})
        assert supervisor.attempt(spec(), cross, BRIEFLY, {}).cost == 68
    assert (failed.status, failed.cost, failed.solution) == (status, None, None)
    assert words in failed.reason
    assert "last words" in failed.reason
    assert len(failed.reason) < 2500


def test_a_child_that_died_while_idle_is_not_the_next_solvers_fault(spec, cross, tmp_path):
    note = tmp_path / "note"
    with Supervisor() as supervisor:
        supervisor.attempt(spec(), cross, BRIEFLY, {"note": str(note)})
        child = int(note.read_text().split()[0])
        os.kill(child, signal.SIGKILL)
        wait_for(lambda: not psutil.pid_exists(child))
        assert supervisor.attempt(spec(), cross, BRIEFLY, {}).cost == 68


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt daemons")
@pytest.mark.parametrize("budget", [Budget(seconds=0.01), Budget(iterations=1)])
def test_a_hung_solver_is_ended_with_all_that_it_started(spec, cross, tmp_path, budget):
    note = tmp_path / "note"
    with Supervisor(Deadlines(grace_seconds=1, iteration_seconds=1)) as supervisor:
        result = supervisor.attempt(spec("hang"), cross, Request(budget), {"note": str(note)})
        assert survivors(note) == []
        assert supervisor.attempt(spec(), cross, BRIEFLY, {}).cost == 68
    assert result.status is Status.TIMED_OUT
    assert result.seconds >= 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt daemons")
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_no_solver_outlives_its_supervisor(spec, tmp_path, ending):
    note = tmp_path / "note"
    script = f"""
from pathlib import PosixPath
import signal
from routelake.solvers.supervisor import *
from solver_cases import scattered
signal.signal(signal.SIGINT, signal.default_int_handler)
with Supervisor() as supervisor:
    request = Request(Budget(seconds=600))
    supervisor.attempt({spec("hang")!r}, scattered(4), request, dict(note={str(note)!r}))
"""
    tests = Path(__file__).parents[1]
    with subprocess.Popen([sys.executable, "-c", script], cwd=tests, process_group=0) as job:
        try:
            wait_for(note.exists)
            assert len(survivors(note)) == 3
        finally:
            os.killpg(job.pid, ending)
    wait_for(lambda: not survivors(note))


def test_a_cancelled_job_does_not_blame_its_solver(spec, cross, monkeypatch):
    """The solver's signal comes first, and ours while the supervisor lingers."""

    def our_turn(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(failure, "time", SimpleNamespace(sleep=our_turn))
    with Supervisor() as supervisor, pytest.raises(KeyboardInterrupt):
        supervisor.attempt(spec(), cross, BRIEFLY, {"fault": "kill"})


def test_warming_up_has_its_own_deadline(spec, cross):
    with Supervisor(Deadlines(grace_seconds=1)) as supervisor:
        assert supervisor.attempt(spec("SLOW_TO_COMPILE"), cross, BRIEFLY, {}).cost == 68
    with Supervisor(Deadlines(warm_up_seconds=0.1)) as supervisor:
        assert (
            "warming up" in supervisor.attempt(spec("SLOW_TO_COMPILE"), cross, BRIEFLY, {}).reason
        )
