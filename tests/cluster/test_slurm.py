"""The quickstart on a real two-node Slurm gives the same tables as on this machine.

    ROUTELAKE_TEST_SHARE=0.15 tests/cluster/with-slurm .venv/bin/pytest tests/cluster

Timed runs cannot repeat, so the quickstart's time budgets become iteration budgets.
`ROUTELAKE_TEST_SHARE` is the share of its instances to use, all by default.
"""

import math
import os
import re
import subprocess
import time

import pytest
import yaml

from lakes import ROUTELAKE, assert_same_tables
from routelake.study.locator import find_study, workflow_root

pytestmark = pytest.mark.skipif(
    "ROUTELAKE_TEST_SLURM" not in os.environ, reason="opt-in: run under tests/cluster/with-slurm"
)

SHARE = float(os.environ.get("ROUTELAKE_TEST_SHARE", 1))
PATIENCE_SECONDS = 3600
SBATCH = (
    "sbatch --parsable --output logs/%j.out"
    " --cpus-per-task {threads} --mem {resources.mem_mb} --time {resources.runtime}"
)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    settings = yaml.safe_load(find_study("quickstart").read_text())
    for group in settings["instances"].values():
        group["count"] = math.ceil(group["count"] * SHARE)
    for experiment in settings["experiments"].values():
        for holder in experiment, *experiment["solvers"]:
            if isinstance(holder, dict) and "iterations" not in holder.get(
                "budget", ["iterations"]
            ):
                holder["budget"] = {"iterations": 300}
    path = tmp_path_factory.mktemp("my cluster") / "quickstart.yaml"
    path.write_text(yaml.safe_dump(settings, sort_keys=False))
    return path


@pytest.fixture(scope="module")
def local_lake(study):
    lake = study.with_name("local")
    subprocess.run([*ROUTELAKE, "run", study, "--lake", lake], check=True)
    return lake


def profile_settings(name):
    return yaml.safe_load((workflow_root() / "profiles" / name / "config.yaml").read_text())


def edited_profile(name, folder, changes):
    """A built-in profile, with the edits that a user would make for their own site."""
    settings = profile_settings(name) | changes
    (folder / "profiles" / name).mkdir(parents=True)
    (folder / "profiles" / name / "config.yaml").write_text(yaml.safe_dump(settings))
    return name


def slurm_jobs(*filters):
    """The id, state, node and comment of each job."""
    command = ["squeue", "--noheader", "--format", "%i|%T|%N|%k", *filters]
    return [line.split("|") for line in subprocess.check_output(command, text=True).splitlines()]


def cancel_a_shard_midway(run, lake):
    """Cancel a job that has made some of its runs, and return its id."""
    while run.poll() is None:
        for job, _, _, comment in slurm_jobs("--states", "running"):
            shard = re.fullmatch(r"rule_solve_wildcards_[a-z]+_(.+)", comment)
            if shard and has_begun(lake, shard[1]):
                subprocess.run(["scancel", job], check=True)
                return job
        time.sleep(0.2)
    pytest.fail(f"the study ended with code {run.returncode} before a job could be cancelled")


def has_begun(lake, shard):
    return any(lake.rglob(f"{shard}.progress"))


def test_slurm_gives_the_same_tables_though_a_job_is_cancelled(study, local_lake):
    quick = {"slurm-init-seconds-before-status-checks": 2, "seconds-between-status-checks": 2}
    profile, lake = edited_profile("slurm", study.parent, quick), study.with_name("slurm")
    with subprocess.Popen([*ROUTELAKE, "run", study, "--lake", lake, "--profile", profile]) as run:
        try:
            cancelled = cancel_a_shard_midway(run, lake)
            assert run.wait(PATIENCE_SECONDS) == 0
        finally:
            run.kill()

    jobs = slurm_jobs("--states", "all")
    ((state, shard),) = [(state, comment) for job, state, _, comment in jobs if job == cancelled]
    assert state == "CANCELLED"
    assert sorted(job[1] for job in jobs if job[3] == shard) == ["CANCELLED", "COMPLETED"]
    assert {node for _, _, node, comment in jobs if "rule_solve" in comment} == {"n1", "n2"}
    assert (lake / "report/index.html").is_file()
    assert_same_tables(lake, local_lake)


def test_the_generic_profile_gives_the_same_tables_through_sbatch(study, local_lake):
    submit = re.sub("qsub .*", SBATCH, profile_settings("generic")["cluster-generic-submit-cmd"])
    commands = {"cluster-generic-submit-cmd": submit, "cluster-generic-cancel-cmd": "scancel"}
    quick = {"seconds-between-status-checks": 2}
    profile, lake = (
        edited_profile("generic", study.parent, commands | quick),
        study.with_name("any"),
    )
    jobs_before = len(slurm_jobs("--states", "all"))
    command = [*ROUTELAKE, "run", study, "--lake", lake, "--profile", profile]
    subprocess.run(command, check=True, timeout=PATIENCE_SECONDS)
    assert len(slurm_jobs("--states", "all")) > jobs_before + 3
    assert_same_tables(lake, local_lake)
