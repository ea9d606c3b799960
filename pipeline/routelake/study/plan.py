"""The frozen plan of a study: all that rules and jobs know of it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, TypeAdapter

from routelake.lake.files import write_text
from routelake.lake.layout import Lake
from routelake.problem.instance import Instance
from routelake.solvers.identity import digest_of
from routelake.study.model import Study
from routelake.study.stages import GUIDED, MODEL_FILE
from routelake.study.variants import Variant

if TYPE_CHECKING:  # Snakemake reads the plan in every cluster job, and needs none of these
    import duckdb
    import pyarrow as pa

    from routelake.lake.table import Table


@dataclass(frozen=True)
class Shard:
    """A job's worth of runs. `seconds` is an estimate of their total."""

    name: str
    runs: int
    seconds: float
    memory_mb: int

    @property
    def minutes(self) -> int:
        """The run time to ask for: room for overruns, a wrong estimate and compiling."""
        return 10 + round(self.seconds * 2 / 60)


@dataclass(frozen=True)
class Remaining:
    """What a phase still has to run. `guessed_runs` are those whose time nothing tells."""

    wanted_runs: int = 0
    runs: int = 0
    seconds: float = 0.0
    guessed_runs: int = 0


class Tally(BaseModel):
    """How a finished study's runs ended. `failures` counts them by label and status."""

    runs: int
    failed: int
    failures: list[tuple[str, str, int]]

    def in_words(self) -> str:
        lines = [f"{self.runs:,} runs: {self.runs - self.failed:,} solved, {self.failed:,} failed."]
        lines += (f"  {label}: {count:,} {status}" for label, status, count in self.failures)
        if self.failed:
            lines.append("The column `reason` of `runs` says why, and --retry-failed tries again.")
        return "\n".join(lines)


_SHARDS = TypeAdapter(list[Shard])


@lru_cache(4)
def _parse_shards(listing: bytes) -> dict[str, Shard]:
    return {shard.name: shard for shard in _SHARDS.validate_json(listing)}


class Plan(BaseModel):
    """Methods that return text give paths for rules, which count from the lake.

    Attributes
    ----------
    folder
        The study file's folder, where the user's own code is.
    sources
        For each group of instances, its partition in the lake.
    phase_of, phase_keys
        Each experiment's phase, and for each phase in order a hash of what it asks for.
    stages
        The folder of each stage that the study has.
    measures, study_file
        As in `StudyRecord`.
    width
        How many jobs are expected to run side by side.
    key
        Changes with the study and with any of its stages.
    """

    study: Study
    folder: Path
    lake: Lake
    sources: dict[str, str]
    variants: list[Variant]
    phase_of: dict[str, str]
    phase_keys: dict[str, str]
    stages: dict[str, str]
    measures: dict[str, list[tuple[str, str, str]]]
    retry_failed: bool
    width: int
    key: str
    instance_count: int
    study_file: str | None = None
    remaining: dict[str, Remaining] = {}

    @classmethod
    def load(cls, file: Path) -> "Plan":
        return cls.model_validate_json(file.read_bytes())

    def save(self) -> None:
        write_text(self.file, self.model_dump_json(indent=1))

    @property
    def run_count(self) -> int:
        return sum(remaining.wanted_runs for remaining in self.remaining.values())

    @property
    def work(self) -> Path:
        return self.lake.work(self.study.name)

    @property
    def file(self) -> Path:
        return self.work / "plan.json"

    @property
    def members_file(self) -> Path:
        """The rows that `study_instances` gets when the plan starts to run."""
        return self.work / "members.parquet"

    @property
    def imported_file(self) -> Path:
        return self.work / "imported.parquet"

    @property
    def finished_file(self) -> Path:
        """The last marker, which holds the study's `Tally`."""
        return self.work / f"finished-{self.key}"

    @property
    def references_file(self) -> Path:
        """Holds a hash of the costs that were best in this lake when the study last ended."""
        return self.work / "references"

    @property
    def refusal_file(self) -> Path:
        """Where a job that meets bad input leaves its message."""
        return self.work / "refusal"

    @property
    def crash_file(self) -> Path:
        """Where a job that fails for another reason leaves its traceback."""
        return self.work / "crash"

    @property
    def guided_marker(self) -> Path:
        return self.work / "guided.planned"

    def wanted_file(self, phase: str) -> Path:
        """The rows that `study_runs` gets when the phase starts to run."""
        return self.work / phase / "wanted.parquet"

    def measured_file(self, phase: str) -> Path:
        return self.work / phase / "measured"

    def compiled_file(self, kernels: str) -> Path:
        return self.work / f"compiled-{kernels}"

    def kernels(self, *phases: str) -> set[str]:
        """The solver modules that these phases need compiled."""
        variants = (v for v in self.variants if self.phase_of[v.experiment] in phases)
        return {variant.kernels for variant in variants if variant.kernels}

    def shard_file(self, phase: str, shard: str, kind: str) -> Path:
        return self.work / phase / "shards" / f"{shard}.{kind}"

    def shards(self, phase: str) -> dict[str, Shard]:
        listing = self.shard_file(phase, "all", "json")
        return _parse_shards(listing.read_bytes() if listing.exists() else b"[]")

    def shard(self, phase: str, name: str) -> Shard:
        return self.shards(phase)[name]

    def save_shards(self, phase: str, shards: list[Shard]) -> None:
        write_text(self.shard_file(phase, "all", "json"), _SHARDS.dump_json(shards).decode())

    def progress(self) -> tuple[int, int]:
        """The runs that jobs have made so far, and all that they are to make."""
        made = total = 0
        for phase, remaining in self.remaining.items():
            is_open = phase == GUIDED and not self.guided_marker.exists()
            total += remaining.runs if is_open else sum(s.runs for s in self.shards(phase).values())
            for count in self.shard_file(phase, "all", "json").parent.glob("*.progress"):
                with suppress(OSError, ValueError):  # a job may be writing it just now
                    made += int(count.read_text())
        return made, total

    def tally(self) -> Tally | None:
        """None unless the study has run to its end."""
        if not (self.finished_file.exists() and self.lake.report.exists()):
            return None
        return Tally.model_validate_json(self.finished_file.read_bytes())

    def model_of(self, variant: Variant) -> Path | None:
        if variant.needs_trained_model:
            return self.path("learning", MODEL_FILE)
        return variant.own_model and self.lake.root / variant.own_model

    def model_key_of(self, variant: Variant) -> str | None:
        if (model := self.model_of(variant)) is None:
            return None
        return digest_of(model)[:32] if model.exists() else "not trained yet"

    def for_rule(self, path: Path) -> str:
        return str(path.relative_to(self.lake.root))

    def measured(self, *phases: str) -> list[str]:
        """The markers of these phases, or of all, leaving out those that the study lacks."""
        present = (phase for phase in self.phase_keys if phase in phases or not phases)
        return [self.for_rule(self.measured_file(phase)) for phase in present]

    def log(self, name: str) -> str:
        return self.for_rule(self.lake.logs(self.study.name) / f"{name}.log")

    def output(self, stage: str, name: str) -> str:
        return self.for_rule(self.path(stage, name))

    def path(self, stage: str, name: str) -> Path:
        return self.lake.stages(self.study.name) / self.stages[stage] / name

    def connect(self) -> "duckdb.DuckDBPyConnection":
        """All views, on one thread and in bounded memory."""
        from routelake.lake.catalog import connect

        return connect(self.lake, is_job=True)

    def write(
        self, stage: str, table: "Table", rows: "Iterable[Mapping[str, Any]] | pa.Table"
    ) -> None:
        """Store a stage's table. The study's name is added, and absent columns are null."""
        from routelake.lake.parts import conformed, write_part

        filled = conformed(rows, table.schema, study=self.study.name)
        write_part(self.path(stage, f"{table.name}.parquet"), filled)

    def instances(self, keys: Iterable[str]) -> Iterator[Instance]:
        """The study's instances with these keys, once each and in stored order."""
        from routelake.lake.instance_store import InstanceReader
        from routelake.lake.parts import read_part

        waiting, reader = set(keys), InstanceReader(self.lake)
        members = read_part(self.members_file, ["instance_key", "source", "position"])
        for key, source, position in zip(*members.to_pydict().values(), strict=True):
            if key in waiting:
                waiting.remove(key)
                yield reader.instance(source, position)
        if waiting:
            raise KeyError(f"the study has no instance {min(waiting)}")
