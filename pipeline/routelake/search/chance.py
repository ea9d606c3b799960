"""Random numbers for kernels: SplitMix64, with its state passed explicitly."""

import numpy as np
from numpy.typing import NDArray

from routelake.search.compiler import inlined, widened

Stream = NDArray[np.uint64]


def new_stream(*seeds: int) -> Stream:
    """A stream that depends on all the seeds, and is unrelated to that of any others."""
    state = 0
    for seed in seeds:
        state = (state + seed + 1) * 0xD1342543DE82EF95 % 2**64
        state ^= state >> 32
    return np.array([state], dtype=np.uint64)


@inlined
def below(stream: Stream, bound: int) -> int:
    """A whole number from 0 to bound - 1, for bounds under 2^31."""
    return (_next_32_bits(stream) * bound) >> 32


@inlined
def uniform(stream: Stream) -> float:
    """A number strictly between 0 and 1."""
    return (_next_32_bits(stream) + 0.5) / 2.0**32


@inlined
def _next_32_bits(stream: Stream) -> int:
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = stream[0]
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return widened(mixed >> np.uint64(32))
