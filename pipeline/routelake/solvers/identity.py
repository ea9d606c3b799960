"""A user's solver is known by its content, so that an edit reruns it and a move does not."""

import glob
import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from routelake.problem.errors import InputError


def revision_of(words: Iterable[str], files: Iterable[Path]) -> str:
    """A hash of some text and of the content, but not the names, of some files."""
    parts = [*words, *sorted(map(digest_of, set(files)))]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def digest_of(path: Path) -> str:
    """A hash of one file's content."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None


def files_matching(patterns: Sequence[str], folder: Path) -> list[Path]:
    """The files that a user lists as part of a solver."""
    files = []
    for pattern in patterns:
        names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
        matches = [folder / name for name in names if (folder / name).is_file()]
        if not matches:
            raise InputError(f"no file matches {pattern!r} in {folder}")
        files += [path for path in matches if path.suffix != ".pyc"]
    return files
