import re

import pytest

from lakes import Bench
from routelake.problem.errors import InputError
from routelake.study.locator import workflow_root
from routelake.study.reading import read_study

STUDY = """\
instances:
  few: {generate: uchoa, customers: 8, count: 2}
experiments:
  trial:
    instances: few
    budget: {iterations: 10}
    solvers:
      - name: mine
        function: own:shuffled
"""


def read(tmp_path, text):
    (tmp_path / "my study.yaml").write_text(text, encoding="utf-8")
    return read_study(tmp_path / "my study.yaml").study


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "budget:",
            "budgte:",
            "line 6: experiments.trial.budgte: unknown key; did you mean budget",
        ),
        (
            "    budget",
            "    budget: {seconds: 1}\n    budget",
            "line 7: budget is already given on",
        ),
        ("instances: few", "instances:", "line 5: experiments.trial.instances: instances is miss"),
        ("    budget", "\tbudget", "line 6: is not valid YAML"),
        ("    budget: {iterations: 10}\n", "", "line 4: experiments.trial: mine has no budget"),
        ("10}", "10, seconds: 1}", "line 6: experiments.trial.budget: give exactly one of"),
        ("10}", "10.000}", "budget.iterations: should be a valid integer, not 10.0"),
        ("iterations: 10", "seconds: 1:30", "budget.seconds: should be a valid number"),
        ("iterations: 10", "seconds: 1,5", "line 6: experiments.trial.budget.5: unknown key"),
        ("count: 2", "count: 2, every: 2", "line 2: instances.few: every does not go with gen"),
        (", count: 2", "", "line 2: instances.few: generate: uchoa needs count"),
        ("  few:", "  ../few:", "line 2: instances.../few: '../few' cannot be a name"),
        ("instances: few", "instances: many", "line 5: experiments.trial.instances: there is no"),
        ("instances: few", "instances: few\n    seeds: [1, 1]", "line 6: experiments.trial.seeds"),
        ("instances: few", "instances: few\n    baseline: x", "no solver has the label 'x'"),
        ("- name: mine", "- mine\n      - name: mine", "two solvers have the label 'mine'"),
        ("name: mine", "name: gls", "line 8: experiments.trial.solvers[1]: gls is a built-in"),
        ("        function: own:shuffled\n", "", "line 8: experiments.trial.solvers[1]: unknown"),
        ("own:shuffled", "own:absent", "line 8: experiments.trial.solvers[1]: solver mine: cannot"),
        ("experiments:", "seeds: 2\nexperiments:", "line 3: seeds: this key does not belong here"),
        ("experiments:", "metrics: {s1: own:size}\nexperiments:", "line 3: metrics.s1: this name"),
        ("iterations: 10", "seconds_by_instance: {a: 1}", "gives mine no time for uchoa8"),
        ("customers: 8", "customers: 0", "line 2: instances.few: customers must be from 1"),
        ("generate: uchoa, customers: 8", "files: absent/*.vrp", "line 2: instances.few: "),
        ("budget: ", "budget:\xa0", "line 6: has a no-break space"),
        (STUDY, "", "a study is a mapping"),
        (STUDY, "a: &a [*a]", "at most 200,000 values"),
    ],
)
def test_a_faulty_study_is_refused_with_its_place_and_cause(tmp_path, old, new, message):
    bench = Bench(tmp_path)
    bench.file.write_text(STUDY.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=f"study.yaml.*{re.escape(message)}"):
        bench.run()
    assert bench.calls() == {}


def test_a_malformed_instance_file_is_refused_before_any_solving(tmp_path):
    (tmp_path / "bad.vrp").write_text("NAME: bad\nTYPE: CVRP\nDIMENSION: many\nCAPACITY: 1\n")
    bench = Bench(tmp_path).write(instances={"few": {"files": "bad.vrp"}})
    with pytest.raises(InputError, match=r"bad\.vrp, line 3: .*many"):
        bench.run()
    assert list(bench.lake.glob("tables/instances/source_key=[!_]*/*")) == []


def test_values_mean_what_people_type(tmp_path):
    settings = "        parameters: {rate: 1e-3, steps: 1e6, code: 010, answer: no, on: true}\n"
    study = read(tmp_path, STUDY.replace("10}", "1_000}") + settings + "name:\nmetrics:\n")
    trial = study.experiments["trial"]
    assert trial.budget.iterations == 1000
    expected = {"rate": 0.001, "steps": 1_000_000, "code": "010", "answer": "no", "on": True}
    assert trial.solvers[0].parameters == expected
    assert (study.name, trial.seeds) == ("my-study", [1])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_study_saved_on_windows_is_the_same_study(tmp_path, encoding):
    text = f"description: Tournées de la région\n{STUDY}"
    expected = read(tmp_path, text)
    (tmp_path / "my study.yaml").write_text(text, encoding=encoding, newline="\r\n")
    assert read_study(tmp_path / "my study.yaml").study == expected


def test_grids_merges_and_paths(tmp_path):
    text = STUDY.replace("- name", "- &mine\n        name") + (
        "      - {<<: *mine, label: grid, grid: {stops: [1, 2], pause: 0}}\n"
        "      - {name: old, solutions: ../sols}\n"
    )
    trial = read(tmp_path, text).experiments["trial"]
    assert trial.labels == ["mine", "grid stops=1 pause=0", "grid stops=2 pause=0", "old"]
    assert trial.solvers[2].solutions == tmp_path / "../sols"


@pytest.mark.parametrize("file", sorted(workflow_root().glob("workflow/studies/*.yaml")), ids=str)
def test_built_in_studies_are_valid(file):
    assert read_study(file).study.name == file.stem
