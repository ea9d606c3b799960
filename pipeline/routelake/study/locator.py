"""Find the workflow's files: in the checkout if there is one, or else inside the wheel."""

from pathlib import Path

from routelake.problem.errors import InputError

DEFAULT_STUDY = "quickstart"

_PACKAGE = Path(__file__).resolve().parents[1]


def workflow_root() -> Path:
    """The folder that holds `Snakefile`, `rules`, `workflow` and `profiles`."""
    checkout = _PACKAGE.parents[1]
    is_checkout = _PACKAGE.parent.name == "pipeline" and (checkout / "Snakefile").is_file()
    return checkout if is_checkout else _PACKAGE / "_workflow"


def find_study(name_or_file: str | Path) -> Path:
    """A study file, or else the built-in study of that name."""
    built_in = {path.stem: path for path in workflow_root().glob("workflow/studies/*.yaml")}
    if (path := Path(name_or_file).expanduser()).is_file():
        return path.absolute()
    if str(name_or_file) in built_in:
        return built_in[str(name_or_file)]
    names = ", ".join(sorted(built_in))
    raise InputError(f"is neither a study file nor a built-in study ({names})", name_or_file)


def is_built_in(study_file: Path) -> bool:
    return study_file.resolve().parent == workflow_root() / "workflow" / "studies"


def find_profile(name_or_folder: str | Path, study_folder: Path) -> Path:
    """A folder, or the profile of that name beside the study, or else the built-in one."""
    given, built_in = Path(name_or_folder).expanduser(), workflow_root() / "profiles"
    for folder in (given, study_folder / "profiles" / given, built_in / given):
        if any(folder.glob("config*.yaml")):
            return folder.absolute()
    names = ", ".join(sorted(path.name for path in built_in.iterdir() if path.name != "default"))
    cause = f"is neither a folder with a config.yaml nor a built-in profile ({names})"
    raise InputError(cause, name_or_folder)
