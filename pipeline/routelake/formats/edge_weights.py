"""TSPLIB's matrix layouts and distance functions (Reinelt 1991), with those that LKH adds."""

from collections.abc import Callable

import numpy as np

from routelake.formats import numbers
from routelake.formats.numbers import Block, spell
from routelake.formats.validation import allowed_range, first_outside
from routelake.problem.distances import Convention, Floats, lengths_between
from routelake.problem.errors import InputError

CONVENTIONS = {
    "EUC_2D": Convention.ROUND,
    "EXACT_2D": Convention.EXACT,
    "CEIL_2D": Convention.CEIL,
    "FLOOR_2D": Convention.FLOOR,
}

# Whether the numbers fill the lower triangle row by row, and whether they include the diagonal.
# One triangle by columns is the other by rows.
_TRIANGLES = {
    "LOWER_ROW": (True, False),
    "UPPER_COL": (True, False),
    "LOWER_DIAG_ROW": (True, True),
    "UPPER_DIAG_COL": (True, True),
    "UPPER_ROW": (False, False),
    "LOWER_COL": (False, False),
    "UPPER_DIAG_ROW": (False, True),
    "LOWER_DIAG_COL": (False, True),
}


def explicit_matrix(block: Block, layout: str, size: int) -> Floats:
    """The full matrix from an EDGE_WEIGHT_SECTION. Whatever its diagonal holds becomes 0."""
    if layout == "FULL_MATRIX":
        is_given = np.ones((size, size), dtype=bool)
    elif layout in _TRIANGLES:
        is_lower, has_diagonal = _TRIANGLES[layout]
        lower = np.tri(size, k=0 if has_diagonal else -1, dtype=bool)
        is_given = lower if is_lower else lower.T
    else:
        offered = ", ".join(["FULL_MATRIX", *sorted(_TRIANGLES)])
        raise InputError(f"EDGE_WEIGHT_FORMAT is {layout or 'missing'}; choose from {offered}")
    values = numbers.stream(block, "EDGE_WEIGHT_SECTION")
    if len(values) != (wanted := np.count_nonzero(is_given)):
        cause = f"EDGE_WEIGHT_SECTION has {len(values)} numbers, but {layout} of DIMENSION {size}"
        raise InputError(f"{cause} has {wanted}", line=block.line)
    matrix = np.zeros((size, size))
    matrix[is_given] = values
    np.fill_diagonal(matrix, 0)
    if (fault := first_outside(matrix, 0)) is not None:
        position = np.count_nonzero(is_given.ravel()[: fault[0] * size + fault[1]])
        cause = f"a distance is {spell(matrix[fault])}; {allowed_range(0)}"
        raise InputError(cause, line=block.line_of_word(int(position)))
    if layout != "FULL_MATRIX":
        matrix.T[is_given] = matrix[is_given]
    return matrix


def computed_matrix(positions: Floats, kind: str, scale: float = 1) -> Floats:
    """The matrix of a type with no `Convention`. Lengths are whole in units of 1 / `scale`."""
    matrix = np.empty((len(positions), len(positions)))
    scaled = positions * scale
    for node, position in enumerate(scaled):
        if kind in CONVENTIONS:
            matrix[node] = lengths_between(position, scaled, CONVENTIONS[kind]) / scale
        else:
            matrix[node] = FUNCTIONS[kind](position, scaled) / scale
    np.fill_diagonal(matrix, 0)
    return matrix


def geo_degrees(positions: Floats) -> Floats:
    """Decimal degrees from GEO's DDD.MM, in which the fraction counts minutes."""
    whole = np.trunc(positions)
    return whole + (positions - whole) * 5 / 3


def _geo(tail: Floats, heads: Floats) -> Floats:
    # TSPLIB fixes these values of pi and of the Earth's radius.
    start, ends = geo_degrees(tail) * 3.141592 / 180, geo_degrees(heads).T * 3.141592 / 180
    across = np.cos(start[1] - ends[1])
    cosine = (1 + across) * np.cos(start[0] - ends[0]) - (1 - across) * np.cos(start[0] + ends[0])
    return np.floor(6378.388 * np.arccos(np.clip(cosine / 2, -1, 1)) + 1)


def _squared(tail: Floats, heads: Floats) -> Floats:
    return ((heads - tail) ** 2).sum(axis=1)


def _manhattan(tail: Floats, heads: Floats) -> Floats:
    return np.floor(abs(heads - tail).sum(axis=1) + 0.5)


def _maximum(tail: Floats, heads: Floats) -> Floats:
    return np.floor(abs(heads - tail).max(axis=1) + 0.5)


FUNCTIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "GEO": _geo,
    "ATT": lambda tail, heads: np.ceil(np.sqrt(_squared(tail, heads) / 10)),
    "MAN_2D": _manhattan,
    "MAN_3D": _manhattan,
    "MAX_2D": _maximum,
    "MAX_3D": _maximum,
    "EUC_3D": lambda tail, heads: np.floor(np.sqrt(_squared(tail, heads)) + 0.5),
    "CEIL_3D": lambda tail, heads: np.ceil(np.sqrt(_squared(tail, heads))),
    "FLOOR_3D": lambda tail, heads: np.floor(np.sqrt(_squared(tail, heads))),
    "EXACT_3D": lambda tail, heads: np.sqrt(_squared(tail, heads)),
}
