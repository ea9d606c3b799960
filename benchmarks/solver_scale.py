"""`routelake solve` on very large instances: progress, time kept, and peak memory.

    python benchmarks/solver_scale.py [--customers 30000 300000] [--seconds 60] [FILE ...]

Each solve is a process of its own, from reading the file to writing the routes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from routelake.formats.vrplib import write_vrplib
from routelake.generate.uchoa import generate


def solve(file: Path, *options: str) -> tuple[dict, float, float]:
    """The command's answer, its wall seconds and its peak megabytes."""
    command = [sys.executable, "-m", "routelake", "solve", str(file), "--json", *options]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        answer = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return answer, time.perf_counter() - started, usage.ru_maxrss / 1000


def report(file: Path, seconds: float, threads: int) -> None:
    start, *_ = solve(file, "--iterations", "0")
    answer, wall, megabytes = solve(file, "--seconds", str(seconds), "--threads", str(threads))
    print(
        f"{file.stem}: start after {start['seconds']:.1f} s; cost {answer['cost']:.0f}, "
        f"{1 - answer['cost'] / start['cost']:.2%} below it, after {answer['seconds']:.2f} s "
        f"({wall:.1f} s in all); {megabytes:.0f} MB",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--customers", type=int, nargs="*", default=[30_000, 300_000])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        generated = [Path(scratch, f"{count}-customers.vrp") for count in options.customers]
        for count, file in zip(options.customers, generated, strict=True):
            write_vrplib(generate(count, 0, 0, depot=2, layout=3, demand=4, route_size=5), file)
        for file in [*options.files, *generated]:
            report(file, options.seconds, options.threads)
