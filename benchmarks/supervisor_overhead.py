"""What an attempt costs under the supervisor, beside a new Python process for each run."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from routelake.generate.uchoa import generate
from routelake.solvers.contract import Budget, Request
from routelake.solvers.spec import SolverSpec
from routelake.solvers.supervisor import Supervisor

SOLVER = "def solve(instance): return None\n"
ATTEMPTS, PROCESSES = 500, 10


def milliseconds_each(count, action):
    action()
    started = time.perf_counter()
    for _ in range(count):
        action()
    return 1000 * (time.perf_counter() - started) / count


def main():
    start = [sys.executable, "-c", "import numpy"]
    fresh = milliseconds_each(PROCESSES, lambda: subprocess.check_call(start))
    print(f"a new process that imports NumPy: {fresh:.1f} ms")
    with tempfile.TemporaryDirectory() as folder, Supervisor() as supervisor:
        Path(folder, "idle.py").write_text(SOLVER)
        spec = SolverSpec("idle", function="idle:solve", folder=Path(folder))
        for customers in 100, 1000:
            job = spec, generate(customers, 0, 0), Request(Budget(seconds=1)), {}
            each = milliseconds_each(ATTEMPTS, lambda job=job: supervisor.attempt(*job))
            print(
                f"an attempt on {customers} customers: {each:.2f} ms, {fresh / each:.0f} times less"
            )


if __name__ == "__main__":
    main()
