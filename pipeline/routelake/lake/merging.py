"""Add another lake's runs to this one. The other lake is only read."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from routelake.lake import views
from routelake.lake.catalog import bare_connection, build_catalog
from routelake.lake.files import copy_file
from routelake.lake.layout import Lake, StudyRecord
from routelake.lake.parts import (
    MEASURED_KEYS,
    add_empty_parts,
    append_part,
    merge_small_parts,
    read_part,
    require_sound,
)
from routelake.lake.rows import numbered, rows_by_part


@dataclass(frozen=True)
class Merged:
    """What was added. `unwanted_runs` of the new runs show only once a study here wants them."""

    runs: int
    unwanted_runs: int
    studies: list[str]


def merge(source: Lake, lake: Lake) -> Merged:
    """Where both have a run, this lake's stays, unless it failed and the other's did not."""
    require_sound(source)
    require_sound(lake)
    add_empty_parts(lake)
    _hold(source, lake)
    here = views.stored(lake.root, "runs")
    with bare_connection() as database:
        database.execute(f"""
            create table news as
            select run_key, filename, file_row_number from {numbered(source, "runs")} as theirs
            anti join {here} as ours on ours.run_key = theirs.run_key
                and (ours.status = 'solved' or theirs.status <> 'solved')""")
        for part, numbers in rows_by_part(database, "from news"):
            append_part(_place_here(part, source, lake).parent, read_part(part).take(numbers))
        for table in MEASURED_KEYS:
            _copy_absent(source.parts(table), source, lake)
        known = {record.name for record in lake.records()}
        studies = [record for record in source.records() if record.name not in known]
        for record in studies:
            _copy_study(record, source, lake)
        [(runs, unwanted)] = database.sql(f"""
            select count(*), count(*) filter (
                run_key not in (select run_key from {views.stored(lake.root, "study_runs")})
            ) from (select distinct run_key from news)""").fetchall()
    merge_small_parts(lake)
    build_catalog(lake)
    return Merged(runs, unwanted, sorted(record.name for record in studies))


def _hold(source: Lake, lake: Lake) -> None:
    """Keep from `prune` what the other lake's studies want: a namesake here may want less."""
    for study in source.held_studies() | {record.name for record in source.records()}:
        for table in ("study_instances", "study_runs"):
            own = source.partition(table, study).glob("*.parquet")
            for listing in (*own, *source.held_lists(study, table)):
                name = hashlib.sha256(listing.read_bytes()).hexdigest()[:32]
                copy_file(listing, lake.held(study) / table / f"{name}.parquet")
                if table == "study_instances":
                    _copy_instances(listing, source, lake)


def _copy_instances(members: Path, source: Lake, lake: Lake) -> None:
    for key in set(read_part(members, ["source"])[0].to_pylist()):
        _copy_absent([*source.partition("instances", key).glob("*.parquet")], source, lake)


def _copy_study(record: StudyRecord, source: Lake, lake: Lake) -> None:
    """Bring a study that only the other lake has, or its runs would be hidden."""
    folders = [source.partition(table, record.name) for table in ("study_instances", "study_runs")]
    folders += (source.stages(record.name) / stage for stage in record.stages)
    files = [path for folder in folders for path in folder.rglob("[!.]*") if path.is_file()]
    _copy_absent([*files, *filter(Path.exists, [source.study_page(record.name)])], source, lake)
    # It goes before this lake's own studies, whose metrics and models so keep their place.
    lake.save_record(replace(record, started_at=0.0, file=None))


def _copy_absent(files: list[Path], source: Lake, lake: Lake) -> None:
    for file in files:
        if not (place := _place_here(file, source, lake)).exists():
            copy_file(file, place)


def _place_here(path: Path, source: Lake, lake: Lake) -> Path:
    return lake.root / path.relative_to(source.root)
