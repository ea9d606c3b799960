import pytest
import yaml

from routelake.api.init import init
from routelake.cli.main import main
from routelake.formats.sources import instances_in
from routelake.problem.errors import InputError
from routelake.solvers.attempt import attempt
from routelake.solvers.contract import Budget, Request
from routelake.solvers.spec import SolverSpec
from routelake.study.model import Study


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_example_solver_solves_the_samples(tmp_path, cross):
    init(tmp_path)
    solver = SolverSpec("mine", function="my_solver:solve", folder=tmp_path).load()
    request = Request(Budget(seconds=1))
    samples = [each.instance for each in instances_in(tmp_path / "sample-instances")]
    assert [each.customer_count for each in samples] == [30, 40, 50, 60, 70, 80]
    assert all(attempt(solver, each, request, {"noise": 0.3}).solution for each in samples)
    assert attempt(solver, cross, request, {}).cost == 68
    assert (tmp_path / "profiles/slurm/config.yaml").is_file()


def test_the_study_is_valid_with_its_examples_uncommented(tmp_path):
    text = init(tmp_path)[0].read_text()
    for start in "capacity:", "public:", "- name:", "  command:", "- {name:":
        assert f"# {start}" in text
        text = text.replace(f"# {start}", start)
    study = Study.model_validate(yaml.safe_load(text), context={"folder": tmp_path})
    assert len(study.experiments["comparison"].labels) == 6


@pytest.mark.parametrize("name", ["study.yaml", "my_solver.py", "profiles/mine/config.yaml"])
def test_nothing_is_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("a week's work")
    with pytest.raises(InputError, match="already exists"):
        init(tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b"a week's work"}


@pytest.mark.parametrize(("folder", "code"), [("new/ma première", 0), ("file/below", 2)])
def test_the_command(tmp_path, capsys, folder, code):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit) as ended:
        main(["init", str(tmp_path / folder)])
    assert ended.value.code == code
    assert ("cannot be written" if code else "routelake run study.yaml") in capsys.readouterr().err
