"""Many instances at once: from a folder, a glob, an archive or a public set, with references."""

import glob
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePath
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from routelake.formats import archives, catalogue, download, references
from routelake.formats.catalogue import PublicSet
from routelake.formats.reading import Options, is_table, parse_instance, parse_solution
from routelake.formats.references import Reference
from routelake.formats.text import PathLike, decode, read_text
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance

__all__ = ["Reference", "Select", "SourcedInstance", "instances_in", "public_set"]

Select = Callable[[list[str]], Iterable[str]] | Sequence[str] | str | None
"""Names or glob patterns of names, or a function from all names, in order, to those to keep."""

INSTANCE_SUFFIXES = (".vrp", ".vrptw", ".dvrp", ".txt", ".csv", ".tsv")
_NOTES = re.compile(r"(readme|licen[cs]e|notes|changelog|requirements)\.txt", re.IGNORECASE)
_MOST_BYTES_IN_MEMORY = 2**27


@dataclass(frozen=True)
class SourcedInstance:
    """An instance, the file it came from, and its public set and reference cost if it has them."""

    instance: Instance
    origin: str
    set_name: str | None
    reference: Reference | None


class _File(NamedTuple):
    """A file on disk or, with `content`, in an archive."""

    path: PurePath
    content: Callable[[], bytes] | None = None

    def text(self) -> str:
        if self.content is None:
            return read_text(self.path)
        return decode(self.content(), str(self.path))


class _Pair(NamedTuple):
    instance: _File
    solution: _File | None


def instances_in(
    source: PathLike, *, select: Select = None, **options: Any
) -> Iterator[SourcedInstance]:
    """The instances in a file, folder, glob or archive, in the natural order of their names.

    `options` are those of `read_instance`; `capacity`, `depot` and `matrix` apply to the tables
    of stops among the files. `select` acts before any file is parsed.
    """
    settings = Options(**options)
    with SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as spool:
        pairs = _pairs_at(_expand(source), spool)
        if settings.matrix is not None:
            matrix = Path(settings.matrix).resolve()
            pairs = [pair for pair in pairs if Path(pair.instance.path).resolve() != matrix]
        for pair in _selected(pairs, select, str(source)):
            yield _read(pair, settings, None)


def public_set(name: str, *, select: Select = None, **options: Any) -> Iterator[SourcedInstance]:
    """The instances of a public set, under its rules. Arguments are as for `instances_in`."""
    public, settings = catalogue.find_set(name), Options(**options)
    place = download.locate(public)
    with SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as spool:
        by_name = {pair.instance.path.stem: pair for pair in _pairs_at([place], spool)}
        pairs = [pair for stem, pair in by_name.items() if public.match(stem)]
        for pair in _selected(pairs, select, str(place)):
            yield _read(pair, settings, public)


def _expand(source: PathLike) -> list[Path]:
    path = Path(source).expanduser()
    if path.exists():
        return [path]
    # A folder whose own name has brackets is no pattern.
    base = next((parent for parent in path.parents if parent.is_dir()), Path())
    pattern = str(path.relative_to(base))
    found = [base / match for match in glob.glob(pattern, root_dir=base, recursive=True)]  # noqa: PTH207
    if not found:
        raise InputError("no such file or folder, and nothing matches it as a pattern", source)
    return [
        place
        for place in found
        if place.is_dir()
        or archives.is_archive(place)
        or (
            not _is_solution(place)
            and (place.suffix == path.suffix or _is_wanted(Path(place.name)))
        )
    ]


def _pairs_at(places: list[Path], spool: IO[bytes]) -> list[_Pair]:
    """Each instance file, with the solution file of its name."""
    pairs: dict[PurePath, _Pair] = {}
    for place in places:
        if place.is_dir():
            inside = (path for path in place.rglob("*") if _is_wanted(path.relative_to(place)))
            found = _paired([_File(path) for path in inside if not path.is_dir()])
        elif archives.is_archive(place):
            found = _paired(list(_unpacked(place, spool)))
        else:
            beside = place.with_suffix(".sol")
            found = [_Pair(_File(place), _File(beside) if beside.is_file() else None)]
        pairs.update((pair.instance.path, pair) for pair in found)
    return sorted(pairs.values(), key=lambda pair: _natural_order(pair.instance.path))


def _unpacked(archive: Path, spool: IO[bytes]) -> Iterator[_File]:
    """A compressed tar can only be read in its own order, so its files wait in `spool`."""

    def content(start: int, size: int) -> bytes:
        spool.seek(start)
        return spool.read(size)

    for name, data in archives.members(archive, _is_wanted):
        yield _File(PurePath(f"{archive}/{name}"), partial(content, spool.tell(), len(data)))
        spool.write(data)


def _is_solution(path: PurePath) -> bool:
    return path.suffix.lower() in (".sol", ".tour")


def _is_wanted(path: PurePath) -> bool:
    is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    is_data = path.suffix.lower() in (*INSTANCE_SUFFIXES, ".sol")
    return is_data and not is_hidden and not _NOTES.fullmatch(path.name)


def _paired(files: list[_File]) -> list[_Pair]:
    def place(path: PurePath) -> tuple[str, ...]:
        # CVRPLIB keeps the two kinds in neighbouring folders.
        folders = path.parts[:-1]
        is_split = path.parent.name.lower() in ("instances", "solutions")
        return (*(folders[:-1] if is_split else folders), path.stem)

    solutions = {place(file.path): file for file in files if _is_solution(file.path)}
    return [_Pair(f, solutions.get(place(f.path))) for f in files if not _is_solution(f.path)]


def _natural_order(path: PurePath) -> tuple[list[Any], str]:
    pieces = re.split(r"([0-9]+)", path.stem.casefold())
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], str(path)


def _selected(pairs: list[_Pair], select: Select, source: str) -> list[_Pair]:
    if not pairs:
        raise InputError(f"no instance files ({', '.join(INSTANCE_SUFFIXES)}) are here", source)
    if select is None:
        return pairs
    names = dict.fromkeys(pair.instance.path.stem for pair in pairs)
    wanted = select(list(names)) if callable(select) else select
    kept: set[str] = set()
    for pattern in [wanted] if isinstance(wanted, str) else wanted:
        matches = [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]
        if not matches:
            raise InputError(f"no instance is named {pattern!r}", source)
        kept.update(matches)
    return [pair for pair in pairs if pair.instance.path.stem in kept]


def _read(pair: _Pair, options: Options, public: PublicSet | None) -> SourcedInstance:
    origin, text = str(pair.instance.path), pair.instance.text()
    if not is_table(text):
        options = replace(options, capacity=None, depot=None, matrix=None)
    instance, membership = parse_instance(text, origin, options, public)
    stated, reference = None, None
    if pair.solution is not None:
        stated = parse_solution(pair.solution.text(), str(pair.solution.path), instance)
    if membership is not None and (public is not None or membership.entry is not None):
        reference = references.published_reference(instance, membership, stated)
        return SourcedInstance(instance, origin, membership.public.name, reference)
    if stated is not None and pair.solution is not None:
        reference = references.own_reference(instance, stated, str(pair.solution.path))
    return SourcedInstance(instance, origin, None, reference)
