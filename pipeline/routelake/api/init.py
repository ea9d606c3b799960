"""Start a study of one's own."""

import os
import shutil
from pathlib import Path

from routelake.formats.text import PathLike
from routelake.formats.vrplib import write_vrplib
from routelake.generate.uchoa import generate
from routelake.problem.errors import InputError
from routelake.study.locator import workflow_root

STUDY_FILE = "study.yaml"

_SAMPLE_SIZES = (30, 40, 50, 60, 70, 80)


def init(folder: PathLike) -> list[Path]:
    """Write a study that runs as it stands, and return the files and folders written.

    Beside the study go sample instances, an example solver and profiles to edit.

    Raises
    ------
    InputError
        If any of them is there already, in which case nothing is written.
    """
    folder, root = Path(folder).expanduser(), workflow_root()
    starters = [root / "workflow/starter" / name for name in (STUDY_FILE, "my_solver.py")]
    samples, profiles = folder / "sample-instances", folder / "profiles"
    targets = [*(folder / file.name for file in starters), samples, profiles]
    if taken := [target for target in targets if os.path.lexists(target)]:
        raise InputError("already exists, so nothing was written; choose another folder", taken[0])
    try:
        samples.mkdir(parents=True)
        for index, customers in enumerate(_SAMPLE_SIZES):
            write_vrplib(generate(customers, 0, index), samples / f"sample-{customers}.vrp")
        for file in starters:
            _copy(file, folder / file.name)
        for file in (root / "profiles").glob("*/*"):
            if file.is_file() and file.parent.name != "default":  # a copy of that would be ignored
                _copy(file, profiles / file.parent.name / file.name)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", folder) from None
    return targets


def _copy(source: Path, target: Path) -> None:
    """Copy so that the result can be edited, even from a read-only install."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(target.stat().st_mode | source.stat().st_mode & 0o111)
