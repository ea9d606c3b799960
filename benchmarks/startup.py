"""Time commands from process start to exit: python benchmarks/startup.py [SOLVER]

`solve` is timed with a warm kernel cache, and its budget is subtracted.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from routelake.formats.sol import write_sol
from routelake.formats.vrplib import write_vrplib
from routelake.generate.uchoa import generate
from routelake.problem.solution import Solution
from routelake.problem.verifier import verify
from routelake.solvers.registry import DEFAULT_SOLVER

BUDGET = 0.1


def least_seconds(*arguments: object) -> tuple[float, float]:
    """The least wall and CPU time of five runs of Python."""
    walls, cpus = [], []
    for _ in range(5):
        cpu, wall = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
        walls.append(time.perf_counter() - wall)
        cpus.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu)
    return min(walls), min(cpus)


def main(solver: str = DEFAULT_SOLVER) -> None:
    def report(what: str, *arguments: object, budget: float = 0) -> None:
        wall, cpu = least_seconds(*arguments)
        print(f"{what:44}{wall - budget:8.2f}{cpu - budget:8.2f}")

    print(f"{'':44}{'wall s':>8}{'CPU s':>8}")
    report("import numba, for scale", "-c", "import numba")
    report("--help", "-m", "routelake", "--help")
    with tempfile.TemporaryDirectory() as folder:
        vrp, sol = Path(folder, "sample.vrp"), Path(folder, "sample.sol")
        for customers in (100, 1000):
            instance = generate(customers, 0, 0)
            write_vrplib(instance, vrp)
            one_each = Solution.of([node + 1] for node in range(customers))
            write_sol(instance, one_each, verify(instance, one_each).cost, sol)
            report(f"check, {customers} customers", "-m", "routelake", "check", vrp, sol)
            solve = ["-m", "routelake", "solve", vrp, "--solver", solver, "--seconds", BUDGET]
            report(f"solve, {customers} customers, beyond the budget", *solve, budget=BUDGET)


if __name__ == "__main__":
    main(*sys.argv[1:])
