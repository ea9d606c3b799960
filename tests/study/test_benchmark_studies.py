"""The benchmark studies: as they are written, and shrunk to a few seconds in one run."""

import subprocess
import sys

import pytest
import yaml

import routelake
from routelake.study.locator import find_study, workflow_root
from routelake.study.reading import read_study
from solver_cases import run, scattered

STUDIES = ["benchmark", "benchmark-small", "benchmark-classic", "benchmark-large", "benchmark-x"]


@pytest.mark.parametrize("name", STUDIES)
def test_each_is_valid(name):
    assert read_study(find_study(name)).study.name == name


def test_benchmark_takes_every_third_of_x_by_size(public_data):
    files = sorted(
        (public_data / "X").glob("*.vrp"), key=lambda file: int(file.stem.split("-")[1][1:])
    )
    names = read_study(find_study("benchmark")).study.instances["X"].names
    assert len(names) == 24
    assert set(names) <= {file.stem for file in files}
    assert len(files) != 70 or names == [file.stem for file in files[::3]]


def shrunk():
    """All experiments in one study, on the first instance of each group, with little time."""
    merged = {"name": "shrunk", "instances": {}, "experiments": {}}
    for name in STUDIES:
        study = yaml.safe_load(find_study(name).read_text(encoding="utf-8"))
        for group, source in study["instances"].items():
            merged["instances"].setdefault(group, source | {"count": 1})
        merged["experiments"] |= study["experiments"]
    for experiment in merged["experiments"].values():
        arms = experiment["solvers"] if isinstance(experiment["solvers"], list) else []
        for holder in [experiment, *(arm for arm in arms if isinstance(arm, dict))]:
            holder.pop("seeds", None)
            for key, amount in holder.get("budget", {}).items():
                is_named = isinstance(amount, dict)
                holder["budget"][key] = {"Antwerp1": 1} if is_named else amount / 20
    merged["instances"]["AGS"]["names"] = "Antwerp1"
    return merged


def test_shrunk_benchmarks_give_their_findings_and_tables(public_data, tmp_path):
    for peer in ("pyvrp", "hgs", "ails"):
        run(peer, scattered(5))  # skips if one is missing
    (tmp_path / "shrunk.yaml").write_text(yaml.safe_dump(shrunk()))
    lake = tmp_path / "lake"
    routelake.run(tmp_path / "shrunk.yaml", lake=lake)

    def found(name, subject):
        query = f"select * from findings where name = '{name}' and scope = 'all'"
        rows = routelake.sql(query, lake=lake).to_pylist()
        return {row["experiment"]: row for row in rows if row["subject"] == subject}

    gaps = found("mean_gap", "routelake-plain")
    counts = {"x-short": 1, "xml100": 1, "fixed-fleets": 6, "classic": 4, "belgium": 1, "x-all": 1}
    assert {experiment: row["count"] for experiment, row in gaps.items()} == counts
    assert all(0 <= row["value"] < 10 for row in gaps.values())
    assert gaps["xml100"]["against"] == "proven optimum"
    for label, budgets in [("routelake-plain (half time)", [0.05, 0.2]), ("ails", [0.1, 0.4])]:
        rows = found("mean_budget_seconds", label)
        assert [rows[name]["value"] for name in ("x-short", "x-long")] == pytest.approx(budgets)

    script = workflow_root() / "benchmarks" / "tables.py"
    printed = subprocess.check_output([sys.executable, script, "--lake", lake], encoding="utf-8")
    assert f"| routelake-plain | {gaps['belgium']['value']:.2f}% |" in printed
