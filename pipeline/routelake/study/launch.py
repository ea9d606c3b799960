"""The Snakemake command line that `routelake run` starts, and how many cores it will use."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from os import PathLike
from pathlib import Path

import psutil
import yaml

from routelake.formats.text import read_text
from routelake.problem.errors import InputError
from routelake.study.locator import find_profile, workflow_root

_OUR_OPTIONS = {
    "--profile": "give --profile before the --",
    "--configfile": "name the study before the --",
    "--config": "use --lake and --retry-failed before the --",
    "--directory": "use --lake before the --",
}
_ROUTINE = re.compile(
    r"Using (profile|shell)|Assuming |Building DAG|Select jobs|Execute \d|Nothing to be done"
    r"|Complete log|Elapsed time|Touching output|Updating checkpoint|DAG of jobs will|Waiting for"
    r"|Job \d+ has been submitted|Submitted job"
)


@dataclass(frozen=True)
class Launch:
    """`cores` is None when jobs go to a cluster."""

    arguments: list[str]
    cores: int | None
    is_quiet: bool

    def is_news(self, line: str) -> bool:
        """Whether a line of Snakemake's output is worth showing."""
        return bool(line.strip()) and not (self.is_quiet and _ROUTINE.match(line))


def launch_for(
    profile: str | PathLike[str] | None, study_folder: Path, extra: Sequence[str]
) -> Launch:
    folder = find_profile(os.fspath(profile or "local"), study_folder)
    settings = _profile_settings(folder) | _given_settings(extra)
    executor = settings.get("executor", "local")
    is_local = executor in ("local", "dryrun", "touch")
    if not is_local and not find_spec(f"snakemake_executor_plugin_{executor.replace('-', '_')}"):
        raise InputError(f"the executor {executor} is not installed; routelake[slurm] has slurm "
                         "and cluster-generic", folder)  # fmt: skip
    root = workflow_root()
    arguments = [sys.executable, "-Pm", "snakemake", "--snakefile", str(root / "Snakefile")]
    arguments += [
        "--workflow-profile",
        str(root / "profiles" / "default"),
        "--profile",
        str(folder),
    ]
    cores = None
    if is_local:
        cores = int(given) if (given := str(settings.get("cores"))).isdigit() else usable_cores()
        arguments += ["--cores", str(cores)]
    # Someone who speaks to Snakemake wants its answers; others get our progress bar in its place.
    quiet = [] if extra else ["--quiet", "rules", "progress", "host", "reason"]
    return Launch([*arguments, *quiet, "--nocolor", *extra], cores, is_quiet=not extra)


def usable_cores() -> int:
    """The cores that this process may use, which a scheduler or container may have narrowed."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def _profile_settings(folder: Path) -> dict:
    file = max(
        folder.glob("config*.yaml"), key=lambda path: (path.name != "config.yaml", path.name)
    )
    try:
        settings = yaml.safe_load(read_text(file)) or {}
    except yaml.YAMLError as error:
        raise InputError(f"is not valid YAML: {error}", file) from None
    if not isinstance(settings, dict):
        raise InputError("a profile is a mapping from Snakemake's options to their values", file)
    return settings


def _given_settings(extra: Sequence[str]) -> dict[str, str]:
    for word in extra:
        if advice := _OUR_OPTIONS.get(word.partition("=")[0]):
            raise InputError(f"routelake sets Snakemake's {word} itself; {advice}")
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--cores", "-c", "--jobs", "-j", nargs="?")
    parser.add_argument("--executor", "-e", nargs="?")
    return {key: value for key, value in vars(parser.parse_known_args(extra)[0]).items() if value}
