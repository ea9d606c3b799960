"""Files as text, in the encodings and line endings that editors and spreadsheets save."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from routelake.formats import limits
from routelake.problem.errors import InputError

PathLike = str | os.PathLike[str]

_NOT_TEXT = "this is not plain text, or holds NUL characters; save it as text or CSV in UTF-8"
_CODE_PAGE = "%s: read as %s, which gives the letters %s; if they are wrong, save it as UTF-8"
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
    with blaming(path), open(path, "rb") as file:  # noqa: PTH123
        size = os.fstat(file.fileno()).st_size
        limits.check_file_size(size, str(path))
        # A pipe states no size, so only reading can hold it to the limit.
        return decode(file.read(size or limits.MOST_FILE_BYTES + 1), str(path))


def decode(content: bytes, origin: str) -> str:
    """Turn UTF-8, UTF-16, Windows-1252 or an old Mac's text into a string."""
    limits.check_file_size(len(content), origin)
    text = content.decode() if content.isascii() else _decode_letters(content, origin)
    if "\0" in text:
        raise InputError(_NOT_TEXT, origin)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decode_letters(content: bytes, origin: str) -> str:
    from ftfy import guess_bytes  # slow to import, and benchmark files never need it

    try:
        text, encoding = guess_bytes(content)
    except UnicodeError:
        raise InputError(_NOT_TEXT, origin) from None
    if not encoding.startswith("utf") and "\0" not in text:
        # Nothing in the bytes tells one old code page from another, so show what was made of them.
        letters = " ".join(sorted(letter for letter in set(text) if not letter.isascii())[:12])
        _log.warning(_CODE_PAGE, origin, encoding.removeprefix("sloppy-"), letters)
    return text.removeprefix("\ufeff")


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
