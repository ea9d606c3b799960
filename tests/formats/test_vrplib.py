from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from routelake.formats import numbers
from routelake.formats.reading import read_instance
from routelake.formats.vrplib import write_vrplib
from routelake.problem.errors import InputError
from sample_files import (
    DEMANDS,
    OPTIMUM,
    POINTS,
    SOLOMON,
    STOPS,
    explicit_vrp,
    optimum,
    section,
    vrp,
)

PLAIN = vrp()


def test_a_plain_file_has_its_optimum(read):
    instance = read(PLAIN)
    assert (instance.distances, instance.fleet_limit, optimum(instance)) == ("round", None, OPTIMUM)


DIALECTS = {
    "rows out of order": PLAIN.replace("2 4\n3 5\n", "3 5\n2 4\n"),
    "depot last": vrp([*POINTS[1:], POINTS[0]], [*DEMANDS[1:], 0], depot=5),
    "depot inside": vrp([POINTS[1], POINTS[0], *POINTS[2:]], [4, 0, 5, 3, 6], depot=2),
    "optional header": vrp(NODE_COORD_TYPE="TWOD_COORDS", DISPLAY_DATA_TYPE="COORD_DISPLAY"),
    "EOF inside a comment": vrp(COMMENT="from GEOFF: DEMAND_SECTION"),
    "colon after a section": PLAIN.replace("_SECTION", "_SECTION :"),
    "header after a section": vrp(CAPACITY=None, more="CAPACITY: 9\n"),
    "no colons": PLAIN.replace(" : ", " "),
    "lower case": PLAIN.lower(),
    "tabs and indents": "\t" + PLAIN.replace(" ", "\t").replace("\n", " \n  "),
    "empty lines": PLAIN.replace("\n", "\n\n"),
    "remarks": "# by hand\n" + PLAIN.replace("2 4\n", "2 4 # crates\n# 9 9\n"),
    "no depot section or EOF": PLAIN.partition("DEPOT_SECTION")[0],
    "decimals and exponents": PLAIN.replace("2 30 40", "2 30.0 4e1"),
    "Windows line ends": PLAIN.replace("\n", "\r\n") + "\x1a",
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "nodes from 0": "\n".join(
        f"{int(line[0]) - 1}{line[1:]}" if line[:1].isdigit() else line
        for line in PLAIN.split("\n")
    ),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_give_the_same_problem(read, dialect):
    assert read(DIALECTS[dialect]).key == read(PLAIN).key


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_give_the_same_problem(read, encoding):
    assert read(vrp(COMMENT="Liège"), encoding=encoding).key == read(PLAIN).key


def test_the_order_of_conventions(read):
    halves = vrp([(0, 0), (2.5, 0)], [0, 1])
    assert (read(halves).distances, optimum(read(halves))) == ("exact", 5)
    assert optimum(read(halves, distances="round")) == 6
    assert read(vrp(EDGE_WEIGHT_TYPE="EXACT_2D")).distances == "exact"
    assert read(vrp(EDGE_WEIGHT_TYPE="EXACT_2D"), distances="TRUNC1").distances == "trunc1"


def test_units_change_neither_feasibility_nor_routes(read):
    shrunk = vrp([(x / 200, y / 200) for x, y in POINTS], [0, 0.1, 0.2, 0.1, 0.2], CAPACITY=0.3)
    assert optimum(read(shrunk)) == pytest.approx(OPTIMUM / 200)


def test_customers_at_one_place_or_without_demand_are_still_customers(read):
    instance = read(vrp([(0, 0), (3, 4), (3, 4), (0, 0), (-6, 8)], [0, 9, 9, 0, 0]))
    assert (instance.customer_count, optimum(instance)) == (4, 35)


def test_one_customer(read):
    assert optimum(read(vrp(POINTS[:2], DEMANDS[:2]))) == 100


@pytest.mark.parametrize(
    ("layout", "listed"),
    [
        ("FULL_MATRIX", "0 1 2 3 1 0 4 5 2 4 0 6 3 5 6 0"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
    ],
)
@pytest.mark.parametrize("gap", [" ", "\n", ".0\t"])
def test_matrix_layouts_ignore_line_breaks(read, layout, listed, gap):
    matrix = read(explicit_vrp(listed.replace(" ", gap), DEMANDS[:4], layout)).matrix
    assert matrix.tolist() == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


def test_an_asymmetric_matrix_follows_its_depot_and_ignores_its_diagonal(read):
    text = explicit_vrp(f"inf 1 20\n30 {10**25} 2\n3 40 9999", [1, 2, 0], depot=3, TYPE="ACVRP")
    instance = read(text)
    assert instance.matrix.tolist() == [[0, 3, 40], [20, 0, 1], [2, 30, 0]]
    assert (instance.coordinates, optimum(instance)) == (None, 6)


def test_a_large_matrix_is_read_across_chunks(read, monkeypatch):
    monkeypatch.setattr(numbers, "_CHUNK_CHARACTERS", 7)
    matrix = np.arange(25).reshape(5, 5) * 101 * (1 - np.eye(5, dtype=int))
    assert (read(explicit_vrp(" ".join(map(str, matrix.ravel())))).matrix == matrix).all()


@pytest.mark.parametrize(
    ("kind", "far", "length"),
    [
        ("CEIL_2D", (1, 1), 2),
        ("FLOOR_2D", (2, 2), 2),
        ("EXACT_2D", (1, 1), 2**0.5),
        ("MAN_2D", (3, -4.5), 8),
        ("MAX_2D", (3, -4), 4),
        ("ATT", (10, 0), 4),
        ("EUC_3D", (2, 3, 6), 7),
        ("MAN_3D", (2, 3, 6), 11),
        ("MAX_3D", (2, 3, 6), 6),
        ("GEO", (1.30, 0), 167),  # a degree and 30 minutes of latitude are 166.99 km
    ],
)
def test_edge_weight_types(read, kind, far, length):
    instance = read(vrp([(0,) * len(far), far], [0, 1], EDGE_WEIGHT_TYPE=kind))
    assert instance.full_matrix().tolist() == [[0, length], [length, 0]]


@pytest.mark.parametrize(
    ("kind", "scale", "length"), [("FLOOR_2D", 10, 2.8), ("EUC_2D", 100, 2.83)]
)
def test_scale_keeps_the_units_of_the_file(read, kind, scale, length):
    instance = read(vrp([(0, 0), (2, 2)], [0, 1], EDGE_WEIGHT_TYPE=kind, SCALE=scale))
    assert instance.lengths(0, 1) == length


def test_constraints_are_read(read):
    windows = section("TIME_WINDOW", [(0, 900)] * 5)
    instance = read(vrp(VEHICLES=3, DISTANCE=400, SERVICE_TIME=7, more=windows))
    assert (instance.fleet_limit, instance.route_length_limit) == (3, 400)
    assert instance.service_times.tolist() == [0, 7, 7, 7, 7]
    assert instance.time_windows.tolist() == [[0, 900]] * 5
    assert optimum(read(vrp(VEHICLES_MAX_DISTANCE=299))) == 560


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.partition("4 3\n")[0], "line 15: demands stop at 3 of 5"),
        (vrp(DIMENSION=4), "line 11: NODE_COORD_SECTION has 5 rows, but DIMENSION is 4"),
        (PLAIN.replace("3 5\n", "2 5\n"), "line 15: DEMAND_SECTION must list nodes 1 to 5 once"),
        (PLAIN.replace("3 5\n", "3 five\n"), "line 15: each value in DEMAND_SECTION must be a"),
        (PLAIN.replace("3 5\n", "3 4,5\n"), "write decimals with a point"),
        (PLAIN.replace("3 5\n4 3\n", "3 5 4\n3\n"), "line 15: each row of DEMAND_SECTION has 2"),
        (PLAIN.partition("\nDEPOT")[0], "line 17: the file stops without DEPOT_SECTION"),
        (PLAIN.partition("DEMAND")[0], "DEMAND_SECTION is missing; the file has no EOF"),
        (PLAIN + PLAIN, "line 22: 'NAME : tiny' is out of place after EOF"),
        (vrp(more="CAPACITY : 5\n"), "line 18: CAPACITY appears twice, first on line 5"),
        (vrp(CAPACITY=None), "CAPACITY is missing"),
        (vrp(CAPACITY="lots"), "line 5: CAPACITY must be a number"),
        (vrp(VEHICLES=2.5), "line 6: VEHICLES must be a whole number"),
        (vrp(depot=9), "line 19: the depot 9 is not a node"),
        (vrp(TYPE="VRPTW"), "TIME_WINDOW_SECTION is missing"),
        (vrp(EDGE_WEIGHT_TYPE="XRAY1"), "line 4: EDGE_WEIGHT_TYPE XRAY1 is not supported"),
        (vrp(more="EDGE_WEIGHT_SECTION\n1\n"), "needs EDGE_WEIGHT_TYPE EXPLICIT"),
        (explicit_vrp("1 2 3", layout="LOWER_ROW"), "has 3 numbers, but LOWER_ROW of DIMENSION 5"),
        (explicit_vrp("1", layout=None), "EDGE_WEIGHT_FORMAT is missing"),
        (vrp(VEHICLES_MAX_DURATION=9), "line 6: 'VEHICLES_MAX_DURATION : 9' is not a supported"),
        (vrp(more="FIXED_EDGES_SECTION\n2 3\n-1\n"), "may carry a constraint"),
        (vrp(VEHICLES_MAX_DISTANCE=900, SERVICE_TIME=1), "not supported with service times"),
        (vrp(TYPE="TSP"), "line 2: TYPE TSP is a travelling-salesman problem"),
        (vrp(TYPE="OVRP"), "open-route"),
        (vrp(TYPE="PDPTW"), "pickup-and-delivery"),
        (vrp(more="BACKHAUL_SECTION\n2\n-1\n"), "line 18: BACKHAUL_SECTION belongs to a problem"),
        (vrp(depot="1\n2"), "line 20: DEPOT_SECTION lists 2 depots; multi-depot"),
        (" NOMBRE : arcs\n VERTICES : 3\n", "arc-routing"),
        ("Route #1: 1 2\n", "this is a solution"),
        (" \n", "the file is empty"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_malformed_files_are_refused_with_line_and_cause(refusal, text, message):
    assert message in refusal(text)


def test_options_that_would_be_ignored_are_refused(refusal):
    assert "--capacity is for tables of stops" in refusal(PLAIN, capacity=20)
    assert "cannot replace" in refusal(explicit_vrp("0 1 1 0", [0, 1]), distances="exact")


@given(st.integers(0, len(PLAIN) - 1), st.sampled_from(["", "\n", "x", "-", "9", " ", ":", "nan"]))
def test_a_damaged_file_never_crashes_the_reader(tmp_path_factory, position, scrap):
    path = tmp_path_factory.getbasetemp() / "damaged.vrp"
    for text in (PLAIN[:position], PLAIN[:position] + scrap + PLAIN[position + 1 :]):
        path.write_text(text)
        try:
            assert read_instance(path).customer_count == 4
        except InputError as error:
            assert error.file == str(path)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (PLAIN, {"distances": "exact"}),
        (PLAIN, {"distances": "trunc1", "objective": "vehicles-first"}),
        (vrp(EDGE_WEIGHT_TYPE="CEIL_2D", DISTANCE=400.5, SERVICE_TIME=0.1), {}),
        (vrp(EDGE_WEIGHT_TYPE="GEO", points=[(1.1, 2.2)] * 2 + [(3, 4)] * 3), {}),
        (vrp(more=section("SERVICE_TIME", [0, 1, 2, 3, 4])), {}),
        (explicit_vrp("0 0.1 7 0", [0, 1 / 3]), {}),
        (SOLOMON, {}),
        (STOPS, {"capacity": 9, "distances": "round"}),
    ],
    ids=range(8),
)
def test_a_written_instance_reads_back_as_the_same_problem(read, tmp_path, text, options):
    instance = read(text, **options)
    for written in (instance, replace(instance, fleet_limit=4, fleet_minimum=1)):
        write_vrplib(written, tmp_path / "copy.vrp")
        assert read_instance(tmp_path / "copy.vrp").key == written.key


def test_great_circles_are_written_as_a_matrix(read, tmp_path):
    instance = read("lat,lon,demand\n50,4,0\n51,5,1\n", capacity=1)
    write_vrplib(instance, tmp_path / "copy.vrp")
    assert (read_instance(tmp_path / "copy.vrp").matrix == instance.full_matrix()).all()


def test_the_vrplib_package_reads_what_is_written(read, tmp_path):
    vrplib = pytest.importorskip("vrplib")
    write_vrplib(read(SOLOMON), tmp_path / "copy.vrp")
    theirs = vrplib.read_instance(tmp_path / "copy.vrp")
    assert (theirs["demand"].tolist(), theirs["vehicles"], theirs["service_time"]) == (
        DEMANDS,
        3,
        10,
    )
