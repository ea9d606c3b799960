import inspect
import json
import subprocess
import sys

import pytest

import routelake
from routelake.cli.main import COMMANDS, main
from routelake.problem.solution import Solution
from routelake.solvers import registry
from routelake.solvers.contract import Answer, Solver, Trait
from sample_files import BEST_ROUTES, OPTIMUM, SOLOMON, STOPS, explicit_vrp, save, vrp

REQUESTS = []


def answer_with_pairs(instance, request, parameters):
    REQUESTS.append((request, parameters))
    if request.on_progress:
        request.on_progress(0.5, 500.0)
    return Answer(Solution.of([[1, 2], [3, 4]]))


PAIRS = Solver("pairs", "", "1", answer_with_pairs, frozenset(Trait) - {Trait.TIME_WINDOWS}, dict)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder of small files, and give its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "routelake.api.solve.find_solver",
        lambda name: PAIRS if name == "pairs" else registry.find_solver(name),
    )
    REQUESTS.clear()
    files = {"tiny.vrp": vrp(), "best.sol": BEST_ROUTES, "stops.csv": STOPS, "tiny.txt": SOLOMON}
    for name, text in files.items():
        save(tmp_path, text, name)

    def run_(line):
        with pytest.raises(SystemExit) as caught:
            main(line.split())
        return caught.value.code, *capsys.readouterr()

    return run_


def imported_by(code):
    script = f"import sys\ntry:\n {code}\nfinally:\n print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


def test_commands_import_only_what_they_need(run):
    command = "from routelake.cli.main import main; main({})"
    assert not imported_by(command.format(["--help"])) & {"numpy", "rich", "pydantic"}
    heavy = {"numba", "scipy", "pyarrow", "pooch", "rich", "matplotlib"}
    assert not imported_by(command.format(["check", "tiny.vrp", "best.sol"])) & heavy
    assert not imported_by("import routelake.cli.solve") & heavy


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_a_function(run, name):
    code, output, _ = run(f"{name} --help")
    assert code == 0 and output.startswith(f"Usage: routelake {name}")
    assert (
        inspect.signature(getattr(routelake, name)).return_annotation is not inspect.Signature.empty
    )


@pytest.mark.parametrize("first", ["import routelake.measure.registry as r", "routelake.measure"])
def test_a_verb_and_its_subpackage_share_a_name_in_any_order(first):
    imported_by(
        f"import routelake; {first}; import routelake.measure.registry as r; "
        "from routelake import measure, solvers; from routelake.solvers import contract; "
        "import inspect; assert callable(solvers) and routelake.solvers.contract is contract; "
        "assert measure.registry is r and 'solution' in inspect.signature(measure).parameters"
    )


def test_check_recosts(run):
    assert run("check tiny.vrp best.sol") == (0, "Feasible\nCost 500 (round distances)\n", "")
    result = json.loads(run("check tiny.txt best.sol --objective vehicles-first --json")[1])
    assert (result["feasible"], result["cost"], result["violations"]) == (True, 2500, [])


def test_check_reports_a_wrong_stated_cost(run, tmp_path):
    save(tmp_path, BEST_ROUTES.replace("500", "499"), "best.sol")
    code, output, _ = run("check tiny.vrp best.sol")
    assert code == 1
    assert "The stated cost of 499 is not the cost" in output
    assert run("check tiny.vrp best.sol --distances exact")[0] == 0


def test_check_exits_with_1_when_infeasible(run, tmp_path):
    save(tmp_path, "Route #1: 1 2 3\n", "bad.sol")
    code, output, _ = run("check tiny.vrp bad.sol")
    assert code == 1 and "not visited: 4" in output and "carries 12" in output


def test_bad_input_is_one_plain_line_and_exit_2(run, tmp_path):
    save(tmp_path, STOPS + "[/red]\x1b[2J,1,1,99\n", "[bold].csv")
    cause = r"stop '[/red]\x1b[2J' has demand 99, over the capacity of 9"
    assert run("solve [bold].csv --capacity 9") == (2, "", f"Error: [bold].csv, line 7: {cause}\n")


def test_solve_keeps_ids_from_input_to_output_to_check(run, tmp_path):
    code, output, _ = run(
        "solve stops.csv --capacity 9 --solver pairs --json --out a.sol --plot a.png"
    )
    result = json.loads(output)
    assert (code, result["cost"], result["distances"]) == (0, OPTIMUM, "exact")
    assert result["routes"] == [["Zoë", "0042"], ["Café du Port", "=A1*2"]]
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert run("check stops.csv a.sol --capacity 9")[:2] == (
        0,
        "Feasible\nCost 500 (exact distances)\n",
    )


def test_solve_passes_every_option_on(run):
    options = "--iterations 7 --seed 3 --threads 2 --start best.sol --set a=1 --set b=x=y"
    assert run(f"solve tiny.vrp --solver pairs {options}")[1].startswith(BEST_ROUTES.strip())
    ((request, parameters),) = REQUESTS
    assert (request.budget.iterations, request.seed, request.threads) == (7, 3, 2)
    assert (request.start.routes, parameters) == (((1, 2), (3, 4)), {"a": "1", "b": "x=y"})


def test_progress_is_shown_only_on_a_terminal(run, monkeypatch):
    assert "best cost" not in run("solve tiny.vrp --solver pairs")[2]
    assert (REQUESTS[0][0].on_progress, REQUESTS[0][0].budget.seconds) == (None, 1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    _, output, errors = run("solve tiny.vrp --solver pairs")
    assert "best cost 500" in errors and "best cost" not in output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out absent/a.sol", "the folder absent does not exist"),
        ("--out .", "is a folder"),
        ("--out tiny.vrp", "would replace"),
        ("--out a.png --plot a.png", "would replace"),
        ("--plot a.doc", "a.doc"),
        ("--seconds 1 --iterations 1", "not both"),
        ("--seconds nan", "seconds must be above 0"),
        ("--set a", "KEY=VALUE"),
        ("--start half.sol", "half.sol: the start is infeasible: customers not visited: 3, 4"),
        ("--lake lake", "uses no model"),
        ("--distances manhattan", "distances must be one of"),
        ("--solver nobody", "unknown solver 'nobody'"),
    ],
)
def test_bad_options_are_refused_before_solving(run, tmp_path, options, message):
    save(tmp_path, "Route #1: 1 2\n", "half.sol")
    code, _, errors = run(f"solve tiny.vrp --solver pairs {options}")
    assert (code, REQUESTS) == (2, []) and message in errors


def test_without_a_solution_solve_exits_with_1_and_writes_nothing(run, tmp_path):
    code, output, errors = run("solve tiny.txt --solver pairs --json --out best.sol")
    assert (code, json.loads(output)["cost"]) == (1, None)
    assert "does not support time windows" in errors
    assert (tmp_path / "best.sol").read_text() == BEST_ROUTES


def test_routes_are_printed_even_if_their_file_cannot_be_written(run, monkeypatch):
    def fail(*_):
        raise routelake.InputError("no space left on device", "a.sol")

    monkeypatch.setattr("routelake.api.solve.write_sol", fail)
    code, output, _ = run("solve tiny.vrp --solver pairs --out a.sol")
    assert code == 2 and "Route #2: 3 4" in output


def test_the_default_solver_finds_the_optimum(run):
    assert json.loads(run("solve tiny.vrp --iterations 500 --json")[1])["cost"] == OPTIMUM


def test_measure(run, tmp_path):
    assert json.loads(run("measure tiny.vrp --json")[1])["I1"] == 4
    assert routelake.measure("tiny.vrp", "best.sol")["S9"] == (100 + 130) / 2
    save(tmp_path, explicit_vrp("1 " * 10, layout="LOWER_ROW"), "matrix.vrp")
    assert json.loads(run("measure matrix.vrp best.sol --json")[1])["S1"] is None
    assert run("measure matrix.vrp best.sol")[1].split()[:2] == ["S1", "null"]


def test_solvers(run):
    listed = json.loads(run("solvers --json")[1])
    assert [solver["name"] for solver in listed] == [solver.name for solver in routelake.solvers()]
    assert [solver["name"] for solver in listed] == list(registry.BUILT_IN)
    assert "routelake (default): " in run("solvers")[1]
