"""The largest inputs that routelake takes. Anything larger is refused before it is parsed."""

from routelake.problem.errors import InputError

MOST_CUSTOMERS = 1_000_000
MOST_MATRIX_NODES = 10_001
MOST_FILE_BYTES = 1_000_000_000
MOST_ARCHIVE_BYTES = 8_000_000_000
MOST_ARCHIVE_FILES = 500_000

LARGEST_NUMBER = 1e15
"""Bounds each number and the cost of the worst solution, so that whole costs stay exact."""

LARGEST_TOTAL_DEMAND = 1e12
"""Up to here, the verifier's tolerance cannot hide an overload of one unit."""


def check_node_count(nodes: int, *, as_matrix: bool = False, line: int | None = None) -> None:
    """Refuse an instance without customers, or with too many."""
    if nodes < 2:
        raise InputError("an instance needs a depot and at least one customer", line=line)
    most = (MOST_MATRIX_NODES - 1) if as_matrix else MOST_CUSTOMERS
    if nodes - 1 > most:
        kind = " with a distance matrix" if as_matrix else ""
        raise InputError(f"{nodes - 1:,} customers are over the limit of {most:,}{kind}", line=line)


def check_file_size(size: int, origin: str) -> None:
    """Refuse a file, loose or in an archive, that is too large to be an input."""
    if size > MOST_FILE_BYTES:
        raise InputError(f"the file is over the limit of {MOST_FILE_BYTES:,} bytes", origin)
