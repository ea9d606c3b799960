"""Find a public set under `ROUTELAKE_DATA`, or download it once from its pinned commit."""

import logging
import os
import shutil
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_path

from routelake.formats import archives
from routelake.formats.catalogue import PUBLIC_SETS, PublicSet, Repository
from routelake.formats.text import blaming
from routelake.problem.errors import InputError

_GITHUB = "https://github.com"
_SUFFIXES = (".vrp", ".txt", ".sol")
_log = logging.getLogger(__name__)


def locate(public: PublicSet) -> Path:
    """The folder or archive that holds a set."""
    if root := os.environ.get("ROUTELAKE_DATA"):
        if not Path(root).is_dir():
            raise InputError(f"ROUTELAKE_DATA names {root}, which is not a folder")
        for suffix in ("", *archives.SUFFIXES):
            if (place := Path(root, public.name + suffix)).exists():
                return place
    cache = Path(os.environ.get("ROUTELAKE_CACHE") or user_cache_path("routelake"))
    folder = cache / "sets" / public.repository.commit / public.name
    if not folder.is_dir():
        _download(public, folder.parent)
    return folder


def _download(public: PublicSet, destination: Path) -> None:
    """Fetch the repository and keep all its sets. A set's folder appears only when it is whole."""
    from filelock import FileLock

    with blaming(destination):
        destination.mkdir(parents=True, exist_ok=True)
        with FileLock(destination / "download.lock"):
            if (destination / public.name).is_dir():
                return
            scratch = destination / "unfinished"
            shutil.rmtree(scratch, ignore_errors=True)  # left by a download that was killed
            scratch.mkdir()
            try:
                _fetch_sets(public, scratch / "download.tar.gz", scratch / "sets")
                for folder in scratch.glob("sets/*"):
                    if not (destination / folder.name).exists():
                        folder.rename(destination / folder.name)
            finally:
                shutil.rmtree(scratch)
    if not (destination / public.name).is_dir():
        raise InputError(f"{_address(public)} has no {public.name} files in {public.folder}")


def _address(public: PublicSet) -> str:
    server = (os.environ.get("ROUTELAKE_MIRROR") or _GITHUB).rstrip("/")
    return f"{server}/{public.repository.name}/archive/{public.repository.commit}.tar.gz"


def _fetch_sets(public: PublicSet, archive: Path, staging: Path) -> None:
    import pooch

    address = _address(public)
    _log.warning("Downloading the set %s (%s), once, from %s", public.name, public.credit, address)
    try:
        # GitHub does not keep an archive's bytes fixed, so instances are checked one by one.
        pooch.HTTPDownloader(timeout=30, chunk_size=2**16)(address, str(archive), None)
        _unpack(archive, public.repository, staging)
    except (OSError, InputError) as error:
        reason = error.cause if isinstance(error, InputError) else error
        raise InputError(
            f"the set {public.name} could not be downloaded from {address} ({reason}); try again, "
            f"or put its files in a folder {public.name} under the one that ROUTELAKE_DATA names"
        ) from None


def _unpack(archive: Path, repository: Repository, staging: Path) -> None:
    sets = [public for public in PUBLIC_SETS.values() if public.repository == repository]

    def set_of(member: PurePosixPath) -> PublicSet | None:
        inside = PurePosixPath(*member.parts[1:])
        owners = (p for p in sets if inside.is_relative_to(p.folder) and p.match(member.stem))
        return next(owners, None) if member.suffix in _SUFFIXES else None

    for member, content in archives.members(archive, lambda member: set_of(member) is not None):
        public = set_of(member)
        assert public is not None
        (staging / public.name).mkdir(parents=True, exist_ok=True)
        (staging / public.name / member.name).write_bytes(content)
