"""Solutions that already exist, stored as runs with the verifier's cost."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from routelake.formats.reading import read_solution
from routelake.lake import views
from routelake.lake.instance_store import InstanceReader
from routelake.lake.keys import key_of
from routelake.lake.layout import Lake
from routelake.lake.run_store import RunWriter
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution
from routelake.problem.verifier import verify
from routelake.solvers.attempt import Attempt, Status
from routelake.solvers.identity import digest_of
from routelake.study.experiment_model import Arm
from routelake.study.groups import paths_matching
from routelake.study.reading import StudyFile
from routelake.study.wanted import Database, members_of

_SOLUTION_SUFFIXES = (".sol", ".tour")
_RUN_NUMBER = re.compile(r"[ _-]((seed|run)[ _=-]?)?[0-9]+$")


@dataclass(frozen=True)
class ImportedRun:
    """A solution to import: from a file, or else the instance's published one, if any."""

    experiment: str
    arm: Arm
    member: dict[str, Any]
    file: Path | None
    revision: str
    copy: int = 0

    @property
    def key(self) -> str:
        # Two files with equal content are still two runs, which `copy` tells apart.
        return key_of(self.member["instance_key"], self.arm.name, self.revision, self.copy)


def import_solutions(
    database: Database, file: StudyFile, lake: Lake, tell: Callable[[str], None]
) -> None:
    """Store the imports that the lake lacks, and list all of them in the table `imported`."""
    runs: list[ImportedRun] = []
    for name, experiment in file.study.experiments.items():
        for place, arm in enumerate(experiment.solvers):
            if arm.is_imported:
                members = members_of(database, experiment.instances).to_pylist()
                try:
                    runs += _runs_of(name, arm, members, tell)
                except InputError as error:
                    raise file.fault(["experiments", name, "solvers", place], error) from None
    keys = [run.key for run in runs]
    listed = {
        "experiment": [run.experiment for run in runs],
        "label": [run.arm.label or run.arm.name for run in runs],
        "instance_group": [run.member["instance_group"] for run in runs],
        "instance_key": [run.member["instance_key"] for run in runs],
        "run_key": keys,
    }
    database.register("imported", pa.table(listed, pa.schema(dict.fromkeys(listed, pa.string()))))
    if not runs:
        return
    stored = views.stored(lake.root, "runs")
    lacking = database.sql(f"select run_key from imported anti join {stored} using (run_key)")
    missing = {key for (key,) in lacking.fetchall()}
    reader = InstanceReader(lake)
    with RunWriter(lake, "imported") as writer:
        for key, run in dict(zip(keys, runs, strict=True)).items():
            if key in missing:
                known = {"run_key": key, "solver": run.arm.name, "revision": run.revision}
                known |= {"instance_key": run.member["instance_key"], "parameters": "{}"}
                unknown = dict.fromkeys(["seconds", "cpu_seconds", "cpu_model"])
                writer.add(known | unknown, _judged(run, reader))


def _runs_of(
    experiment: str, arm: Arm, members: list[dict[str, Any]], tell: Callable[[str], None]
) -> Iterator[ImportedRun]:
    """An instance without a solution gets a run too, so that it is counted and not dropped."""
    if arm.solutions is None:
        if not any(member["reference_key"] for member in members):
            raise InputError("none of these instances has a published solution")
        for member in members:
            yield ImportedRun(experiment, arm, member, None, (member["reference_key"] or "")[:16])
        return
    files = _files_by_instance(arm.solutions, members, tell)
    for member in members:
        if not files[member["instance_key"]]:
            yield ImportedRun(experiment, arm, member, None, "")
        copies: Counter[str] = Counter()
        for path in files[member["instance_key"]]:
            digest = digest_of(path)[:16]
            yield ImportedRun(experiment, arm, member, path, digest, copies[digest])
            copies[digest] += 1


def _files_by_instance(
    pattern: Path, members: list[dict[str, Any]], tell: Callable[[str], None]
) -> dict[str, list[Path]]:
    keys_by_name = defaultdict(set)
    for member in members:
        keys_by_name[member["name"].casefold()].add(member["instance_key"])
    files: dict[str, list[Path]] = defaultdict(list)
    strays: list[Path] = []
    for path in _solution_files(pattern):
        names = _possible_names(path.name.casefold())
        keys = next((keys_by_name[name] for name in names if name in keys_by_name), set())
        if len(keys) > 1:
            raise InputError("could be for any of several instances with the same name", path)
        (files[min(keys)] if keys else strays).append(path)
    if not files:
        cause = (
            f"no solution file here is named after an instance, such as {members[0]['name']}.sol"
        )
        raise InputError(cause, pattern)
    if strays:
        tell(f"Left out {len(strays)} solutions named after no instance, such as {strays[0]}.")
    return files


def _possible_names(file_name: str) -> Iterator[str]:
    """Longest first: for `a_2.mine.sol`, the instance is `a_2.mine`, or `a_2`, or `a`."""
    while file_name:
        yield file_name
        yield _RUN_NUMBER.sub("", file_name)
        file_name = file_name.rpartition(".")[0]


def _solution_files(pattern: Path) -> list[Path]:
    if pattern.is_dir():
        found = (path for path in pattern.rglob("*") if path.suffix.lower() in _SOLUTION_SUFFIXES)
        return sorted(path for path in found if not path.name.startswith("."))
    return [path for path in paths_matching(pattern) if path.is_file()]


def _judged(run: ImportedRun, reader: InstanceReader) -> Attempt:
    place = run.member["source"], run.member["position"]
    instance = reader.instance(*place)
    if run.file is not None:
        return _verified(instance, read_solution(run.file, instance))
    if run.arm.solutions is not None:
        return Attempt(Status.NO_SOLUTION, "no solution file is named after this instance")
    if fault := run.member["reference_fault"]:
        return Attempt(Status.INFEASIBLE, fault)
    if (routes := reader.reference_routes(*place)) is None:
        return Attempt(Status.NO_SOLUTION, "no routes are published for this instance")
    return _verified(instance, Solution.of(routes))


def _verified(instance: Instance, solution: Solution) -> Attempt:
    verdict = verify(instance, solution)
    if not verdict.feasible:
        return Attempt(Status.INFEASIBLE, "; ".join(verdict.violations[:5]))
    return Attempt(Status.SOLVED, None, solution, verdict.cost)
