"""The real commands, with Snakemake. ROUTELAKE_KILLS=20 makes the test of kills a long one."""

import contextlib
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

from lakes import FRAGILE, GUIDED, ROUTELAKE, SHUFFLED, SINGLES, Bench, assert_same_tables, group
from routelake.problem.errors import InputError
from routelake.study.launch import launch_for
from routelake.study.locator import workflow_root

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", workflow_root() / "Snakefile"]
BUDGET = {"iterations": 20}
STUDY = {
    "instances": {"seen": group(4, customers=12), "unseen": group(3, customers=12, seed=1)},
    "experiments": {
        "train": {"instances": "seen", "solvers": [SINGLES, SHUFFLED], "budget": BUDGET},
        "other": {"instances": ["seen", "unseen"], "solvers": [SHUFFLED, FRAGILE], "budget": BUDGET}
        | {"seeds": 2},
        "guided": {"instances": "unseen", "solvers": [SINGLES, GUIDED], "budget": BUDGET},
    },
    "learning": {"experiments": "train", "edges": {"trees": 3}},
    "jobs": {"seconds_per_run": 1},
}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """All three phases on one core, by plain Snakemake, under an awkward path."""
    bench = Bench(tmp_path_factory.mktemp("whole") / "mes tournées d'été").write(**STUDY)
    bench.result = snakemake(bench)
    return bench


def snakemake(bench, **options):
    words = [*SNAKEMAKE, "--cores", "1", "--configfile", bench.file.name]
    return subprocess.run(words, cwd=bench.folder, capture_output=True, text=True, **options)


def start(bench, *arguments):
    words = [*ROUTELAKE, "run", bench.file.name, *arguments]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(words, cwd=bench.folder, start_new_session=True, **options)


def times_of(bench):
    made = [
        *bench.lake.rglob("*.html"),
        *bench.lake.glob("[ts]*/*/*/*"),
        *bench.lake.glob("logs/*/*"),
    ]
    return {path: path.stat().st_mtime_ns for path in made}


def test_a_study_runs_to_its_report_and_counts_its_failures(undisturbed):
    result = undisturbed.result
    assert result.returncode == 0, result.stderr
    assert "38 of 42 runs remain" in result.stderr
    assert "38 runs: 31 solved, 7 failed.\n  fragile: 7 crashed\n" in result.stderr
    assert result.stdout.splitlines()[-1] == "lake/report/index.html"
    assert undisturbed.calls() == {"solve": 38}, "a run that two phases want is made once"
    guided = "select solver, count(distinct model_key) from runs where model_key is not null"
    assert undisturbed.rows(f"{guided} group by 1") == [("guided", 1)]
    assert undisturbed.count("solution_metrics") == 31


def test_a_second_call_does_nothing_even_after_a_move(undisturbed, tmp_path):
    moved = Bench(tmp_path / "elsewhere")
    shutil.copytree(undisturbed.lake, moved.lake)
    before = times_of(moved.write(**STUDY))
    result = snakemake(moved)
    assert "Nothing to be done" in result.stderr
    assert result.stdout == "lake/report/index.html\n"
    assert times_of(moved) == before


def await_random_moment(bench, process, jobs, chance):
    """Some way past the start of so many jobs, which reaches all steps on any machine."""
    started = time.time()
    while process.poll() is None:
        with contextlib.suppress(FileNotFoundError):
            steps = [*bench.lake.glob("lock"), *bench.lake.glob("logs/*/*")]
            if sum(step.stat().st_ctime > started or step.name == "lock" for step in steps) > jobs:
                break
        time.sleep(0.05)
    longest = max(time.time() - started, 2) / (jobs + 1)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(chance.uniform(0, longest))


def test_a_killed_run_on_two_cores_resumes_to_the_same_tables(undisturbed, tmp_path):
    bench, chance = Bench(tmp_path).write(**STUDY), random.Random(0)
    kills = int(os.environ.get("ROUTELAKE_KILLS", 3))
    most_jobs = max(3, 12 // kills)
    while kills:
        process = start(bench, "--", "--cores", "2")
        await_random_moment(bench, process, chance.randint(0, most_jobs), chance)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
            kills -= 1
        else:  # it ended first, so check its tables and begin again
            assert process.returncode == 0, process.communicate()[0]
            assert_same_tables(bench.lake, undisturbed.lake)
            shutil.rmtree(bench.lake)
    result = bench.command("run", bench.file.name, "--", "--cores", "2")
    assert result.returncode == 0, result.stderr
    assert_same_tables(bench.lake, undisturbed.lake)


def test_of_two_runs_on_one_lake_the_second_waits_and_finds_all_done(tmp_path):
    bench = Bench(tmp_path).write(solvers=[SINGLES])
    processes = [start(bench), start(bench)]
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], outputs
    first, second = sorted(outputs, key=lambda output: "waiting for it to end" in output)
    assert "3 of 3 runs remain" in first and "Made 3 of 3 runs" in first
    assert "waiting for it to end" in second and "0 of 3 runs remain" in second
    assert bench.calls() == {"solve": 3}


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)]
)
def test_ctrl_c_and_kill_end_the_jobs_and_keep_the_finished_runs(tmp_path, send, number):
    slow = SHUFFLED | {"parameters": {"pause": 0.2}}
    bench = Bench(tmp_path).write(count=500, solvers=[slow])
    process, log = start(bench, "--", "--cores", "1"), tmp_path / "calls.log"
    while process.poll() is None and not (log.exists() and len(log.read_text().split()) > 3):
        time.sleep(0.1)
    send(process.pid, number)
    output, _ = process.communicate()
    assert process.returncode == 128 + number, output
    assert 3 <= bench.count("runs where status = 'solved'") == bench.count("runs") < 1000


def test_a_disk_too_full_for_the_catalog_is_one_message(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    bench = Bench(tmp_path).write()
    result = snakemake(bench, preexec_fn=limit_file_size)
    assert result.returncode == 2
    assert "File too large. All that was stored is safe" in result.stderr
    assert "Traceback" not in result.stderr
    assert bench.run() == {"solve": 6}


def test_a_failing_metric_is_one_message_and_costs_no_run(tmp_path):
    (tmp_path / "broken.py").write_text("def ratio(instance, solution):\n    return 1 / 0\n")
    bench = Bench(tmp_path).write(metrics={"ratio": "broken:ratio"})
    result = bench.command("run", "study.yaml")
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].startswith("Error: metric ratio failed on uchoa8")
    assert bench.count("runs") == 6


def test_snakemake_refuses_a_faulty_study_as_run_does(tmp_path):
    bench = Bench(tmp_path).write()
    bench.file.write_text(bench.file.read_text() + "instances: {}\n")
    result = snakemake(bench)
    assert result.returncode == 2
    assert "study.yaml, line 17: instances is already given on line 1" in result.stderr
    assert "Traceback" not in result.stderr and not bench.lake.exists()


def test_profiles_are_found_by_name_or_folder_and_set_the_width(tmp_path):
    (tmp_path / "profiles" / "small").mkdir(parents=True)
    (tmp_path / "profiles" / "small" / "config.yaml").write_text("cores: 3\n")
    assert launch_for("small", tmp_path, []).cores == 3
    assert launch_for(tmp_path / "profiles" / "small", tmp_path / "x", ["-c", "5"]).cores == 5
    with pytest.raises(InputError, match=r"built-in profile \(generic, local, slurm\)"):
        launch_for("large", tmp_path, [])
    with pytest.raises(InputError, match="use --lake"):
        launch_for(None, tmp_path, ["--directory", "x"])
