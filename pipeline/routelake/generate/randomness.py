"""One independent stream of random numbers for each generated instance."""

import numpy as np

from routelake.problem.errors import InputError


def stream(family: int, seed: int, index: int, *settings: int) -> np.random.RandomState:
    """The stream of instance `index`, which no other instance draws from."""
    if seed < 0 or index < 0:
        raise InputError(f"the seed and the index must be 0 or more, not {seed} and {index}")
    sequence = np.random.SeedSequence(seed, spawn_key=(family, index, *settings))
    # NumPy freezes RandomState's methods, so an upgrade never changes a lake's instances.
    return np.random.RandomState(np.random.PCG64(sequence))
