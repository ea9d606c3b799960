"""Every published solution, against the costs and faults in `best-known.csv`."""

import csv
import tarfile

import pytest

import routelake
from routelake.formats.sources import instances_in, public_set
from routelake.problem.errors import InputError

LOOSE_SETS = [
    "A",
    "B",
    "E",
    "F",
    "M",
    "P",
    "X",
    "AGS",
    "CMT",
    "Golden",
    "Li",
    "DIMACS",
    "Solomon",
    "GH",
]


@pytest.fixture(scope="module")
def published(public_data):
    if not (public_data / "best-known.csv").exists():
        pytest.skip("the public data has no best-known.csv")
    sets = {}
    with (public_data / "best-known.csv").open() as file:
        for row in csv.DictReader(file):
            sets.setdefault(row["set"], {})[row["name"]] = row
    return sets


@pytest.mark.parametrize("name", LOOSE_SETS)
def test_check_reproduces_sound_solutions_and_names_faults(public_data, published, name):
    for stem, row in published[name].items():
        (path,) = (path for path in (public_data / name).glob(f"{stem}.*") if path.suffix != ".sol")
        result = routelake.check(path, path.with_suffix(".sol"))
        assert result.distances == row["convention"]
        if row["solution_file"] == "faulty":
            assert result.violations or result.stated_cost_differs, stem
        else:
            assert result.feasible and not result.stated_cost_differs, stem
            assert result.cost == pytest.approx(float(row["cost"]), rel=5e-6), stem


@pytest.mark.parametrize("name", [*LOOSE_SETS, "XML100"])
def test_references_are_as_published(published, name):
    found = {each.instance.name: each.reference for each in public_set(name)}
    assert found.keys() == published[name].keys()
    for stem, reference in found.items():
        row = published[name][stem]
        is_faulty = row["solution_file"] == "faulty"
        assert reference.cost == pytest.approx(float(row["cost"]), rel=5e-6), stem
        assert (reference.kind == "proven optimum") == (row["proven_optimal"] == "yes"), stem
        assert (reference.solution is None, bool(reference.fault)) == (is_faulty, is_faulty), stem


def test_check_rejects_a_faulty_xml100_solution(public_data, published, tmp_path):
    stem = next(n for n, row in published["XML100"].items() if row["solution_file"] == "faulty")
    with tarfile.open(public_data / "XML100.tar.gz", "r|gz") as archive:
        for member in archive:
            if stem in member.name:
                (tmp_path / member.name[-3:]).write_bytes(archive.extractfile(member).read())
            if len(list(tmp_path.iterdir())) == 2:
                break
    assert "visited" in routelake.check(tmp_path / "vrp", tmp_path / "sol").violations[0]


def test_solomon_with_vehicles_first_has_its_own_references(public_data, published):
    for found in instances_in(public_data / "Solomon", objective="vehicles-first"):
        row = published["Solomon-sintef"][found.instance.name]
        assert (found.instance.distances, found.reference.solution) == ("exact", None)
        assert found.reference.cost == pytest.approx(1000 * int(row["routes"]) + float(row["cost"]))


def test_the_files_of_other_readers(public_data):
    if not (public_data / "formats").is_dir():
        pytest.skip("the public data has no formats folder")
    refused, recosted = set(), 0
    for path in (public_data / "formats").iterdir():
        if path.suffix in (".sol", ".tour"):
            continue
        try:
            instance = routelake.read_instance(path)
        except InputError:
            refused.add(path.stem)
            continue
        for solution in [
            *path.parent.glob(f"{path.stem}.sol"),
            *path.parent.glob(f"{path.stem}.*.tour"),
        ]:
            result = routelake.check(instance, solution)
            assert result.feasible and not result.stated_cost_differs, solution
            recosted += 1
    assert recosted == 12
    assert refused == {
        "BHR101A",
        "DepotNotOne",
        "NoColonSpecification",
        "OkSmallMultipleDepots",
        "pr107",
    }
