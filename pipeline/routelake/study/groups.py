"""Bring a study's instances into the lake, reading their files only when something has changed."""

import glob
import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path

from routelake.formats import catalogue, download
from routelake.formats.sources import SourcedInstance, instances_in, public_set
from routelake.generate import paper_classes, uchoa
from routelake.lake import views
from routelake.lake.instance_store import source_file, store_instances
from routelake.lake.keys import key_of, stamps_of
from routelake.lake.layout import Lake
from routelake.problem.errors import InputError
from routelake.solvers.identity import digest_of
from routelake.study.group_model import InstanceGroup
from routelake.study.reading import StudyFile
from routelake.study.wanted import Database

_PACKAGE = Path(__file__).parents[1]
_CODE = (
    "problem/*.py",
    "formats/*.*",
    "generate/*.py",
    "lake/instance_store.py",
    "study/groups.py",
)


def store_groups(file: StudyFile, lake: Lake, tell: Callable[[str], None]) -> dict[str, str]:
    """Store each group that an experiment uses, and return the key of each one's source."""
    used = {name for experiment in file.study.experiments.values() for name in experiment.instances}
    sources = {}
    for name, group in file.study.instances.items():
        if name not in used:
            continue
        try:
            source = sources[name] = _source_key(group, lake)
            if not source_file(lake, source).exists():
                tell(f"{'Generating' if group.generate else 'Reading'} the instances of {name}.")
                store_instances(lake, source, _instances(group, file.path.parent))
        except InputError as error:
            if error.line is not None:  # it names its own place, in a file of instances
                raise
            raise file.fault(["instances", name], error) from None
    return sources


def create_members(database: Database, study: str, lake: Lake, sources: dict[str, str]) -> None:
    """Make the table `members`: the study's rows of `study_instances`, and `reference_key`."""
    groups = (
        f"""select
            {views.literal(study)} as study, {views.literal(name)} as instance_group, position,
            instance_key, name, set_name, origin, reference_cost, reference_kind, reference_fault,
            customers,
            row_number() over (partition by instance_key order by position) > 1 as is_repeat,
            source, reference_key
        from {views.scan(source_file(lake, source).parent, "*.parquet")}"""
        for name, source in sources.items()
    )
    rows = " union all ".join(groups)
    database.execute(f"create table members as from ({rows}) order by instance_group, position")


def paths_matching(pattern: Path) -> list[Path]:
    """The path itself if it exists, or else what it matches. Brackets in real folders are text."""
    if pattern.exists():
        return [pattern]
    base = next(parent for parent in pattern.parents if parent.is_dir())
    found = glob.glob(str(pattern.relative_to(base)), root_dir=base, recursive=True)  # noqa: PTH207
    return sorted(base / match for match in found)


def _source_key(group: InstanceGroup, lake: Lake) -> str:
    places = [group.matrix] if group.matrix else []
    if group.set is not None:
        places.append(download.locate(catalogue.find_set(group.set)))
    elif group.files is not None:
        places += paths_matching(group.files)
    beside = (place.with_suffix(".sol") for place in places if place.name)
    folders = (place for place in places if place.resolve() != lake.root)
    inside = (path for folder in folders for path in _files_under(folder, lake))
    files = {path for path in (*places, *beside, *inside) if path.is_file()}
    return key_of(group.model_dump(), stamps_of(files), _code_key())[:16]


def _files_under(folder: Path, lake: Lake) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        visible = (name for name in folders if not name.startswith((".", "__pycache__")))
        folders[:] = [name for name in visible if Path(parent, name).resolve() != lake.root]
        yield from (Path(parent, name) for name in names)


@cache
def _code_key() -> str:
    """Reading again is cheap and re-solves nothing, so any change to this code calls for it."""
    files = sorted(path for pattern in _CODE for path in _PACKAGE.glob(pattern))
    return key_of([digest_of(path) for path in files])


def _instances(group: InstanceGroup, folder: Path) -> Iterator[SourcedInstance]:
    if group.generate:
        assert group.count is not None
        yield from map(partial(_generated, group), range(group.skip, group.skip + group.count))
        return
    is_empty = True
    for sourced in itertools.islice(_selected(group), group.count):
        is_empty, origin = False, Path(sourced.origin)
        if group.set is not None:
            origin = Path(origin.name)
        elif origin.is_relative_to(folder):
            origin = origin.relative_to(folder)
        yield replace(sourced, origin=str(origin))
    if is_empty:
        raise InputError("the selection leaves no instance")


def _generated(group: InstanceGroup, index: int) -> SourcedInstance:
    if group.instance_class:
        kind = group.instance_class[index % len(group.instance_class)]
        instance = paper_classes.generate(kind, group.seed, index)
    else:
        assert group.customers is not None
        settings = group.model_dump(include={"depot", "layout", "demand", "route_size"})
        customers = group.customers[index % len(group.customers)]
        instance = uchoa.generate(customers, group.seed, index, **settings)
    return SourcedInstance(instance, f"generate: {group.generate}", None, None)


def _selected(group: InstanceGroup) -> Iterator[SourcedInstance]:
    skip = 0 if group.per_family else group.skip
    if group.every is None:
        return itertools.islice(_of_wanted_size(group), skip, None)
    # Two passes, so that only the chosen instances are ever held together.
    sizes = [sourced.instance.customer_count for sourced in _of_wanted_size(group)]
    chosen = sorted(range(len(sizes)), key=sizes.__getitem__)[skip :: group.every][: group.count]
    wanted = set(chosen)
    held = {at: sourced for at, sourced in enumerate(_of_wanted_size(group)) if at in wanted}
    return map(held.pop, chosen)


def _of_wanted_size(group: InstanceGroup) -> Iterator[SourcedInstance]:
    options = group.model_dump(include={"distances", "objective", "capacity", "matrix"})
    options |= {"depot": None if group.depot is None else str(group.depot)}
    select = partial(_chosen_names, group) if group.per_family else group.names
    if group.set is not None:
        found = public_set(group.set, select=select, **options)
    else:
        assert group.files is not None
        found = instances_in(group.files, select=select, **options)
    sizes = range(group.min_customers or 0, (group.max_customers or 2**62) + 1)
    return (sourced for sourced in found if sourced.instance.customer_count in sizes)


def _chosen_names(group: InstanceGroup, names: list[str]) -> Iterator[str]:
    assert group.per_family is not None
    patterns = group.names or ["*"]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise InputError(f"no instance is named {pattern!r}")
    seen: Counter[str] = Counter()
    for name in names:
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            family = name.rpartition("_")[0] or name
            if group.skip <= seen[family] < group.skip + group.per_family:
                yield name
            seen[family] += 1
