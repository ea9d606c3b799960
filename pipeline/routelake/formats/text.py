"""Files as text, in the encodings and line endings that editors and spreadsheets save."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from routelake.formats import limits
from routelake.problem.errors import InputError

PathLike = str | os.PathLike[str]

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_log = logging.getLogger(__name__)


@contextmanager
def blaming(origin: PathLike) -> Iterator[None]:
    """Name the file in each `InputError` that names none, and turn `OSError` into one."""
    try:
        yield
    except InputError as error:
        if error.file is not None:
            raise
        raise InputError(error.cause, origin, error.line) from None
    except OSError as error:
        cause = error.strerror or str(error)
        raise InputError(cause[:1].lower() + cause[1:], origin) from None


def read_text(path: PathLike) -> str:
    """A file's text, with "\\n" ending its lines. Raises `InputError` if there is none to read."""
    with blaming(path), Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        limits.check_file_size(size, str(path))
        # A pipe states no size, so only reading can hold it to the limit.
        return decode(file.read(size or limits.MOST_FILE_BYTES + 1), str(path))


def decode(content: bytes, origin: str) -> str:
    """Turn UTF-8, UTF-16 or Windows-1252 into text."""
    limits.check_file_size(len(content), origin)
    match = from_bytes(content, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None or "\0" in (text := str(match)):
        cause = "this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8 text or CSV"
        raise InputError(cause, origin)
    if match.encoding == "cp1252":
        letters = " ".join(sorted(letter for letter in set(text) if not letter.isascii())[:12])
        _log.warning("%s: read as Windows-1252 (%s); if wrong, save it as UTF-8", origin, letters)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def check_writable(path: PathLike) -> None:
    """Refuse now a path that could not be written after the work is done."""
    target = Path(path)
    with blaming(path):
        if target.is_dir():
            raise InputError("this is a folder, not a file")
        if not target.parent.is_dir():
            raise InputError(f"the folder {target.parent} does not exist")
        if not os.access(target if target.exists() else target.parent, os.W_OK):
            raise InputError("no permission to write here")


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8. A write that fails leaves an earlier file of that name whole."""
    with blaming(path):
        if Path(path).exists() and not Path(path).is_file():  # such as /dev/stdout
            Path(path).write_text(text, encoding="utf-8")
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{os.getpid()}-{os.urandom(4).hex()}.draft")
        try:
            draft.write_text(text, encoding="utf-8")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
