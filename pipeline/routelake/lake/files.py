"""Files that appear whole or not at all, even if the process is killed or the disk fills."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from routelake.problem.errors import InputError

_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)

DRAFT_SUFFIX = ".draft"
"""Not `.parquet`, so that no reader's pattern matches a half-written file."""


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a draft's path to write to, and rename the draft to `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{DRAFT_SUFFIX}")
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())  # or a power cut could leave the name without the content
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")


def copy_file(source: Path, path: Path) -> None:
    with atomic(path) as draft:
        shutil.copyfile(source, draft)


@contextmanager
def explaining_disk_faults(folder: str | os.PathLike[str]) -> Iterator[None]:
    """Turn a full or locked disk into one message, whichever library meets it."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # Arrow and DuckDB have their own exceptions, which carry only the system's words.
        for code in _DISK_FAULTS:
            if os.strerror(code) in str(error):
                raise disk_fault(code, folder) from error
        raise


def disk_fault(code: int, folder: str | os.PathLike[str]) -> InputError:
    advice = "All that was stored is safe; mend this and give the same command again."
    return InputError(f"{os.strerror(code)}. {advice}", folder)
