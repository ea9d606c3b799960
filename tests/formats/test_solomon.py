import pytest

from sample_files import DEMANDS, OPTIMUM, SOLOMON, optimum


def test_the_columns_and_the_fleet_are_read(read):
    instance = read(SOLOMON, "tiny.txt")
    assert (instance.demands.tolist(), instance.capacity, instance.fleet_limit) == (DEMANDS, 9, 3)
    assert instance.time_windows[2].tolist() == [100, 200]
    assert instance.service_times.tolist() == [0, 10, 10, 10, 10]
    assert optimum(instance) == OPTIMUM
    assert optimum(read(SOLOMON, objective="vehicles-first")) == OPTIMUM + 2000


def test_rows_are_joined_on_their_number(read):
    lines = SOLOMON.splitlines()
    assert read("\n".join(lines[:9] + lines[:8:-1])).key == read(SOLOMON).key


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    3     -50", "    7     -50", "line 14: customer 4 is where 3 should be"),
        ("200         10", "200", "line 12: each row of the customer table has 7 values"),
        ("  3         9", "  3         5", "line 14: customer 4 has demand 6, over the capacity"),
        ("  3         9", "  many      9", "line 5: the number of vehicles must be a number"),
        ("CUST NO.", "", "the headings"),
    ],
)
def test_faults_name_their_line(refusal, old, new, message):
    assert message in refusal(SOLOMON.replace(old, new), "tiny.txt")
