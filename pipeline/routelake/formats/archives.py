"""Read files out of zip and tar archives in one pass. Nothing is unpacked to a stored path."""

import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from routelake.formats import limits
from routelake.formats.text import blaming
from routelake.problem.errors import InputError

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError)
_Members = Iterator[tuple[str, int, Callable[[], bytes] | None]]


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES)


def members(
    archive: Path, is_wanted: Callable[[PurePosixPath], bool]
) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The name and content of each wanted regular file, in the archive's order."""
    with blaming(archive):
        listed = _zip_members if archive.suffix.lower() == ".zip" else _tar_members
        total = 0
        try:
            for count, (name, size, read) in enumerate(listed(archive), start=1):
                total += size
                _check_totals(count, total)
                if read is not None and is_wanted(path := PurePosixPath(name.replace("\\", "/"))):
                    limits.check_file_size(size, f"{archive}/{name}")
                    yield path, read()
        except (*_DAMAGE, EOFError, NotImplementedError) as error:
            reason = str(error).splitlines()[0].rstrip(":")
            raise InputError(f"the archive is damaged or cut short ({reason})") from None


def _check_totals(count: int, size: int) -> None:
    if count > limits.MOST_ARCHIVE_FILES:
        raise InputError(f"the archive is over the limit of {limits.MOST_ARCHIVE_FILES:,} files")
    if size > limits.MOST_ARCHIVE_BYTES:
        raise InputError(f"the archive unpacks to over {limits.MOST_ARCHIVE_BYTES:,} bytes")


def _zip_members(path: Path) -> _Members:
    with zipfile.ZipFile(path) as archive:
        _check_totals(len(archive.filelist), sum(member.file_size for member in archive.filelist))
        for member in archive.filelist:
            if member.flag_bits & 1:
                raise InputError("the archive has a password; unpack it first")
            read = None if member.is_dir() else partial(archive.read, member)
            yield member.filename, member.file_size, read


def _tar_members(path: Path) -> _Members:
    with tarfile.open(path) as archive:
        for member in archive:
            read = partial(_tar_content, archive, member) if member.isfile() else None
            yield member.name, member.size, read
        # tarfile takes a cut or a damaged header for the end, and stops short of the checksum.
        assert archive.fileobj is not None
        if not (rest := archive.fileobj.read(2**20)) or any(rest):
            raise EOFError("its end is missing")


def _tar_content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    file = archive.extractfile(member)
    assert file is not None
    return file.read()
