"""Time reading instances beside the `vrplib` package, in CPU time: python benchmarks/reading.py

routelake also checks each file. By default `vrplib` computes a distance matrix, which does not fit
in memory for large files, so it is timed both with and without.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from timeit import Timer

import numpy as np
import vrplib

from routelake.formats.reading import read_instance
from routelake.formats.vrplib import write_vrplib
from routelake.generate.uchoa import generate
from routelake.problem.distances import Convention


def sample_files(folder: Path) -> Iterator[tuple[str, Path, str]]:
    """What each file is, its path, and its format as `vrplib` calls it."""
    path = folder / "sample.txt"
    for customers in (100, 1_000, 10_000, 300_000):
        write_vrplib(generate(customers, 0, 0, layout=1), path)
        yield f"VRPLIB, {customers:,} customers", path, "vrplib"
    for customers in (100, 1_000):
        instance = generate(customers, 0, 0, layout=1)
        write_vrplib(replace(instance, coordinates=(instance.coordinates / 7).round(4)), path)
        yield f"VRPLIB decimals, {customers:,} customers", path, "vrplib"
        explicit = replace(instance, distances=Convention.EXPLICIT, matrix=instance.full_matrix())
        write_vrplib(explicit, path)
        yield f"VRPLIB matrix, {customers:,} customers", path, "vrplib"
    for customers in (100, 1_000):
        instance = generate(customers, 0, 0, layout=1)
        times = np.tile([0, 9999, 0], (customers + 1, 1))
        rows = np.column_stack(
            [range(customers + 1), instance.coordinates, instance.demands, times]
        )
        header = (
            f"sample\n\nVEHICLE\nNUMBER CAPACITY\n{customers} {instance.capacity:.0f}\n\nCUSTOMER\n"
            "CUST NO. XCOORD. YCOORD. DEMAND READY TIME DUE DATE SERVICE TIME\n"
        )
        np.savetxt(path, rows, fmt="%9d", header=header, comments="")
        yield f"Solomon, {customers:,} customers", path, "solomon"


def least_seconds(*readers: Callable[[], object]) -> list[float]:
    """The best of three interleaved rounds for each reader."""
    timers = [Timer(reader, timer=time.process_time) for reader in readers]
    calls = max(1, round(0.02 / timers[0].timeit(1)))
    rounds = [[timer.timeit(calls) / calls for timer in timers] for _ in range(3)]
    return np.min(rounds, axis=0).tolist()


def main() -> None:
    print(f"{'file':34}{'routelake ms':>13}  times as fast as vrplib: without matrix, by default")
    with tempfile.TemporaryDirectory() as folder:
        for what, path, kind in sample_files(Path(folder)):
            peer = partial(vrplib.read_instance, path, kind)
            peers = [partial(peer, compute_edge_weights=False)]
            if read_instance(path).customer_count <= 1_000:
                peers.append(peer)
            ours, *theirs = least_seconds(partial(read_instance, path), *peers)
            ratios = "".join(f"{seconds / ours:8.1f}" for seconds in theirs)
            print(f"{what:34}{ours * 1000:13.2f}{ratios}")


if __name__ == "__main__":
    main()
