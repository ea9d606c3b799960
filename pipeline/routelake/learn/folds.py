"""Cross-validation that keeps all rows of one layout of customers in one fold."""

import hashlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray


def grouped_folds(layout_keys: ArrayLike, count: int, seed: int = 0) -> NDArray[np.int64]:
    """Each row's fold. Folds get layouts in turn, in an order that ignores that of the rows."""
    keys, key_of_row = np.unique(layout_keys, return_inverse=True)
    shuffled = np.argsort([hashlib.sha256(f"{seed} {key}".encode()).hexdigest() for key in keys])
    return (np.argsort(shuffled) % count)[key_of_row]


def splits(folds: NDArray[np.int64]) -> Iterator[tuple[NDArray[np.bool_], NDArray[np.bool_]]]:
    """Masks of the training rows and of the held-out rows, for each fold."""
    for fold in np.unique(folds):
        yield folds != fold, folds == fold
