"""A lake's folder: where each thing lives, its format version and its lock."""

import fcntl
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import IO

from routelake.lake.files import DRAFT_SUFFIX, write_text
from routelake.problem.errors import InputError

FORMAT = 1
DEFAULT_LAKE = "lake"
_DRAFT_SECONDS = 600

PARTITION_KEYS = {
    "instances": "source_key",
    "runs": "solver_name",
    "solution_metrics": "metric_set",
    "instance_features": "metric_set",
    "study_instances": "study_name",
    "study_runs": "study_name",
}
"""The stored tables. Partition keys differ from column names, so that each file stands alone."""


def shown_path(path: Path, folder: Path) -> str:
    """A path as someone in that folder would type it."""
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


@dataclass(frozen=True)
class StudyRecord:
    """What a study used when it last ran, besides the keys in `study_runs`.

    Attributes
    ----------
    stages
        The names of its current folders under `stages/`.
    measures
        For each table of measurements, each column's name, revision and meaning.
    file
        The path from the lake to its study file. None for a built-in or a merged study.
    """

    name: str
    started_at: float
    phases: list[str]
    stages: list[str]
    measures: dict[str, list[tuple[str, str, str]]]
    file: str | None = None


@dataclass(frozen=True)
class Lake:
    """A folder of Parquet tables. It holds no absolute path that matters, so it can be moved."""

    root: Path

    @classmethod
    def open(cls, folder: str | PathLike[str]) -> "Lake":
        """An existing lake, or `InputError`."""
        lake = cls(Path(folder).expanduser().resolve())
        try:
            version = json.loads(lake._format_file.read_bytes())["format"]
        except (FileNotFoundError, NotADirectoryError):
            raise InputError("there is no lake here; `routelake run` makes one", folder) from None
        except (ValueError, KeyError, TypeError):
            raise InputError("does not state a lake's format", lake._format_file) from None
        if version != FORMAT:
            cause = f"the lake has format {version}, but this routelake knows format {FORMAT}"
            raise InputError(cause, folder)
        return lake

    @classmethod
    def open_or_create(cls, folder: str | PathLike[str]) -> "Lake":
        """A lake is made only in a new or empty folder, because it tidies all that is in it."""
        lake = cls(Path(folder).expanduser().resolve())
        if not lake._format_file.exists():
            others = (path for path in lake.root.glob("*") if not path.name.startswith("."))
            if lake.root.is_file() or (any(others) and not lake._format_file.exists()):
                raise InputError("is not a lake, and not an empty folder either", folder)
            write_text(lake._format_file, json.dumps({"format": FORMAT}))
        return cls.open(folder)

    @property
    def _format_file(self) -> Path:
        return self.root / "lake.json"

    @property
    def catalog(self) -> Path:
        return self.root / "catalog.duckdb"

    @property
    def report(self) -> Path:
        return self.root / "report" / "index.html"

    @property
    def damaged(self) -> Path:
        return self.root / "damaged"

    def partition(self, table: str, value: str) -> Path:
        return self.root / "tables" / table / f"{PARTITION_KEYS[table]}={value}"

    def parts(self, table: str) -> list[Path]:
        return sorted(self.root.glob(f"tables/{table}/*/*.parquet"))

    def study_runs_file(self, study: str, phase: str) -> Path:
        return self.partition("study_runs", study) / f"{phase}.parquet"

    def study_instances_file(self, study: str) -> Path:
        return self.partition("study_instances", study) / "part.parquet"

    def study_page(self, study: str) -> Path:
        return self.report.parent / "studies" / f"{study}.html"

    def stages(self, study: str) -> Path:
        return self.root / "stages" / f"study_name={study}"

    def work(self, study: str) -> Path:
        """The folder of a study's plan, manifests and markers."""
        return self.root / "work" / study

    def logs(self, study: str) -> Path:
        return self.root / "logs" / study

    def held(self, study: str) -> Path:
        """Copies of the study's lists in lakes that were merged, in a folder for each table."""
        return self.root / "held" / study

    def held_studies(self) -> set[str]:
        return {folder.name for folder in self.root.glob("held/*/")}

    def held_lists(self, study: str, table: str) -> list[Path]:
        return sorted(self.held(study).glob(f"{table}/*.parquet"))

    def record_file(self, study: str) -> Path:
        return self.root / "studies" / f"{study}.json"

    def own_paths(self, study: str) -> list[Path]:
        """The files and folders that belong to one study alone."""
        lists = [self.partition(table, study) for table in ("study_instances", "study_runs")]
        folders = [self.stages(study), self.work(study), self.logs(study)]
        return [self.record_file(study), self.study_page(study), *lists, *folders]

    def records(self) -> list[StudyRecord]:
        """All studies, the one that ran last at the end."""
        records = []
        for file in self.root.glob("studies/*.json"):
            try:
                records.append(StudyRecord(**json.loads(file.read_bytes())))
            except (ValueError, TypeError):
                raise InputError("is damaged; delete it and run that study again", file) from None
        return sorted(records, key=lambda record: record.started_at)

    def save_record(self, record: StudyRecord) -> None:
        write_text(self.record_file(record.name), json.dumps(asdict(record), indent=1))

    @contextmanager
    def locked(self, tell: Callable[[str], None]) -> Iterator[IO[str]]:
        """Wait for the sole right to change the lake. The lock ends when its last holder dies."""
        with (self.root / "lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                tell(f"Another command is changing {self.root}; waiting for it to end.")
                fcntl.flock(lock, fcntl.LOCK_EX)
            except OSError as error:
                cause = f"a lake needs a file system that supports flock: {error.strerror}"
                raise InputError(cause, self.root) from None
            self._sweep_drafts()
            yield lock

    def _sweep_drafts(self) -> None:
        """Remove what killed jobs left. A fresh draft may be a live process's."""
        for draft in self.root.rglob(f".*{DRAFT_SUFFIX}*"):
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > _DRAFT_SECONDS:
                    draft.unlink()
