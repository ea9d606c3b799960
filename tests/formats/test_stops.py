import math
import unicodedata

import pytest

from sample_files import DEMANDS, IDS, OPTIMUM, STOPS, optimum, save

ROWS = STOPS.splitlines()
LOCAL = STOPS.replace(",", ";").replace(".", ",")


def table(*rows):
    return "\n".join(rows) + "\n"


def test_ids_are_kept_as_typed(read):
    instance = read(STOPS, capacity=9)
    assert (instance.ids, instance.distances, optimum(instance)) == (IDS, "exact", OPTIMUM)


FORMS = {
    "semicolons and decimal commas": LOCAL,
    "titles and empty rows": "Week 3, north;;;\n;;;\n" + LOCAL.replace("\n", "\r\n") + ";;;\r\n",
    "Excel's separator line": "sep=;\n" + LOCAL,
    "tabs": STOPS.replace(",", "\t"),
    "spaces after commas": STOPS.replace(",", ", "),
    "all quoted": table(*('"' + row.replace(";", '","') + '"' for row in LOCAL.splitlines())),
    "other headings": table("Customer ID,X (m),Y_COORD,Quantity [kg]", *ROWS[1:]),
    "an unknown heading for ids": table("Kunde,x,y,demand", *ROWS[1:]),
    "columns in another order": table(*(",".join(row.split(",")[::-1]) for row in ROWS)),
    "more columns": table("," + ROWS[0] + ",note", *(f',{row},"a, b\nc"' for row in ROWS[1:])),
    "depot last, without a demand": table(ROWS[0], *ROWS[2:], "Depot,0.5,0.25,"),
    "totals": STOPS + "Total,,,18\n",
    "totals of every column": STOPS + "TOTAL,-7.5,241.25,18\n",
    "a repeated header": table(*ROWS[:3], ROWS[0], *ROWS[3:]),
    "a typographic minus": STOPS.replace("-", "\u2212"),
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_give_the_same_problem(read, form):
    instance = read(FORMS[form], capacity=9)
    assert (instance.key, instance.ids) == (read(STOPS, capacity=9).key, IDS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_keep_the_ids(read, encoding):
    assert read(LOCAL, encoding=encoding, capacity=9).ids == IDS


@pytest.mark.parametrize(
    ("separator", "x", "cell", "demand"),
    [
        (",", "3", "1.250", 1.25),
        (",", "3.5", '"1,250"', 1250),
        (",", "3", '"1,250.5"', 1250.5),
        (";", "3,5", "1.250", 1250),
        (";", "3,5", "1,250", 1.25),
        (";", "3.5", "1.250", 1.25),
        (";", "0,125", "1,250", 1.25),
        (";", "3", "1.250,5", 1250.5),
        (";", "3", "1.250.000", 1250000),
        (";", "3", "1\u00a0250,5", 1250.5),
        ("\t", "3,5", "1.250", 1250),
        ("\t", "3", "1'250", 1250),
    ],
)
def test_other_numbers_show_what_a_mark_means(read, separator, x, cell, demand):
    rows = [["x", "y", "demand"], ["0", "0", "0"], [x, "4", cell]]
    assert read(table(*map(separator.join, rows)), capacity=1e7).demands[1] == demand


@pytest.mark.parametrize("cell", ["1,250", "1.250"])
def test_an_ambiguous_number_is_refused_with_the_fix(refusal, cell):
    message = refusal(table("x;y;demand", "0;0;0", f"3;4;{cell}"), capacity=9999)
    assert f"line 3: '{cell}' may have decimals" in message
    assert f"write it as {cell}0 or as 1250" in message


def test_latitude_and_longitude_give_kilometres(read):
    text = table(
        "Name;Lat;Lng;Demand", "Depot;50,125;4,125;0", *(f"{n};51,125;4,125;1" for n in "ab")
    )
    instance = read(text, capacity=2)
    assert instance.distances == "great-circle"
    assert instance.lengths(1, 2) == 0
    assert optimum(instance) == pytest.approx(2 * 6371.0088 * math.pi / 180)


@pytest.mark.parametrize(
    ("rows", "options", "depot"),
    [
        (["id,x,y,demand", "a,1,1,0", "DEPOT,2,2,0"], {}, "DEPOT"),
        (["id,x,y,demand", "a,1,1,0", "Depot,2,2,0"], {"depot": "a"}, "a"),
        (["id,x,y,demand", "a,1,1,3", "b,2,2,"], {}, "b"),
        (["id,x,y,demand,type", "a,1,1,0,shop", "b,2,2,0,Depot"], {}, "b"),
        (["id,name,x,y,demand", "a,Shop,1,1,0", "b,Depot,2,2,0"], {}, "b"),
        (["id,x,y,demand,is_depot", "a,1,1,0,FALSE", "b,2,2,0,TRUE"], {}, "b"),
    ],
)
def test_the_depot_rule(read, rows, options, depot):
    instance = read(table(*rows), capacity=9, **options)
    assert (instance.ids[0], instance.customer_count) == (depot, 1)


def test_a_customer_called_total_stays(read):
    assert read(STOPS + "Total,7,7,2\n", capacity=9).ids[-1] == "Total"


def test_optional_columns_are_constraints(read):
    header = "x,y,demand,capacity,service time,ready time,due date"
    instance = read(table(header, "0,0,0,7,,0,99", "3,4,1,,2,10,20"))
    assert (instance.capacity, instance.service_times.tolist(), instance.ids) == (7, [0, 2], None)
    assert instance.time_windows.tolist() == [[0, 99], [10, 20]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (STOPS, {"capacity": None}, "give --capacity"),
        (STOPS, {"capacity": math.nan}, "the capacity must be above 0"),
        (STOPS, {"capacity": 5}, "line 6: stop '=A1*2' has demand 6, over the capacity of 5"),
        (STOPS, {"depot": "42"}, "no stop has the id '42'"),
        (STOPS, {"depot": "0042"}, "line 4: stop '0042' is the depot, but has demand 5"),
        (table(ROWS[0], *ROWS[2:]), {}, "no row is called depot, and all have demand"),
        (table(ROWS[0], "a,1,1,0", "b,2,2,0"), {}, "line 3: stop 'a' and stop 'b' each have no"),
        (STOPS + "depot,1,1,0\n", {}, "multi-depot"),
        (STOPS + "Zoë,1,1,1\n", {}, "line 7: the id 'Zoë' is already used on line 3"),
        (STOPS + "a,1,1,\n", {}, "line 7: demand is empty"),
        (STOPS + "a,n/a,1,1\n", {}, "line 7: x must be a number, not 'n/a'"),
        (STOPS + "a,1_0,1,1\n", {}, "line 7: x must be a number"),
        (STOPS + "a,1,5,2,5,1\n", {}, "line 7: this row has 6 cells, but the header has 4"),
        (STOPS + "Total,7,7,18\n", {}, "line 7: this row may be a stop or the totals"),
        (
            table("x,y,demand,note", "0,0,0,", '1,1,1,"a', "2,2,1,"),
            {},
            "line 3: this row has a quote",
        ),
        (table("x,y,demand,time window", "0,0,0,"), {}, "'time window' looks like a constraint"),
        (table("x,y,weight,volume", "0,0,0,0"), {}, "could each be the demand column"),
        (table("x,demand", "0,0", "1,1"), {}, "the columns x and y go together"),
        (table("id,demand", "a,0", "b,1"), {}, "or a --matrix"),
        (table("lat,lon,demand", "0,0,0", "120,40,1"), {}, "line 3: row 2 has longitude and"),
        (table("lat,lon,demand", "0,0,0", "1,1,1"), {"distances": "round"}, "cannot replace"),
        (table(*ROWS[1:]), {}, "no header row with a demand column"),
        (table(ROWS[0]), {}, "at least one customer"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_faults_name_their_line_and_cause(refusal, text, options, message):
    assert message in refusal(text, "stops.csv", **{"capacity": 9} | options)


SMALL = table("id,demand", "1,4", "0,0", "2,5")
MATRICES = {
    "bare": table("0,120.5,3", "400.5,0,6", "7,8,0"),
    "spaces and decimal commas": table("0 120,5 3", "400,5 0 6", "7 8 0"),
    "labelled in another order": table(",0,2,1", "2,8,0,7", "0,0,6,400.5", "1,120.5,3,0"),
    "title, corner, empty diagonal": table(
        "km;;;", "from/to;1;0;2", "1;;120,5;3", "0;400,5;-;6", "2;7;8;"
    ),
    "spaces in the header": table(",0 ,1 ,2 ", "0,0,400.5,6", "1,120.5,0,3", "2,8,7,0"),
    "header only": table("0,1,2", "0,400.5,6", "120.5,0,3", "8,7,0"),
    "no corner": table("1 0 2", "1 0 120.5 3", "0 400.5 0 6", "2 7 8 0"),
    "more stops": table(",1,9,0,2", "1,0,1,120.5,3", "9,1,0,1,1", "0,400.5,1,0,6", "2,7,1,8,0"),
}


@pytest.mark.parametrize("form", MATRICES)
def test_a_matrix_is_joined_on_ids(read, tmp_path, form):
    instance = read(SMALL, capacity=9, matrix=save(tmp_path, MATRICES[form], "km.csv"))
    assert instance.ids == ("0", "1", "2")
    assert instance.matrix.tolist() == [[0, 400.5, 6], [120.5, 0, 3], [8, 7, 0]]


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t"])
@pytest.mark.parametrize("size", [2, 3, 5])
def test_matrix_labels_may_hold_spaces(read, tmp_path, separator, size):
    ids = [f"Shop {at}" for at in range(size)]
    stops = table("id,demand", *(f"{id_},{at}" for at, id_ in enumerate(ids)))
    rows = [["", *ids], *([id_, *[str(at)] * size] for at, id_ in enumerate(ids))]
    matrix = save(tmp_path, table(*map(separator.join, rows)), "km.csv")
    assert read(stops, capacity=9, matrix=matrix).matrix[:, 0].tolist() == list(range(size))


def test_matrix_labels_may_differ_in_case_and_in_the_coding_of_accents(read, tmp_path):
    labels = [unicodedata.normalize("NFD", id_.upper()) for id_ in IDS]
    rows = [f"{label},{','.join([str(at)] * 5)}" for at, label in enumerate(labels)]
    matrix = save(tmp_path, table("," + ",".join(labels), *rows), "km.csv")
    instance = read(STOPS, capacity=9, matrix=matrix)
    assert (instance.matrix[:, 0].tolist(), instance.demands.tolist()) == ([0, 1, 2, 3, 4], DEMANDS)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["0,1,3", "4,0,6"], "km.csv: the matrix has rows for 2 of the 3 stops"),
        (["0,1,3", "4,0,6", "7,8"], "km.csv, line 3: this row has 2 distances, not 3"),
        (["0,1,3", "4,0,6", "7,-8,0"], "line 3: the distance to '0' is -8"),
        (["0,1,3", "4,0,", "7,8,0"], "line 2: a distance is empty"),
        (["0,1,3", "4,0,6", "7,8,0", "1,1,1"], "line 4: more rows than the 3 stops"),
        ([",0,1,7", "0,0,1,1", "1,1,0,1"], "line 1: the header has no column for '2'"),
        ([",0,1,2", "0,0,1,1", "0,1,0,1"], "line 3: a second row for '0'"),
    ],
)
def test_matrix_faults_name_the_matrix_file(refusal, tmp_path, rows, message):
    assert message in refusal(SMALL, capacity=9, matrix=save(tmp_path, table(*rows), "km.csv"))
