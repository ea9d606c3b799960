import pytest

from routelake.formats import limits
from routelake.formats.reading import read_instance
from routelake.problem.errors import InputError
from sample_files import POINTS, STOPS, explicit_vrp, optimum, section, vrp


def windows(depot, last):
    return section("TIME_WINDOW", [depot, *[(0, 900)] * 3, last])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (vrp(demands=[0, 4, 12, 3, 6]), "line 15: node 3 has demand 12, over the capacity of 9"),
        (vrp(demands=[0, 4, -1, 3, 6]), "line 15: node 3 has demand -1"),
        (vrp(demands=[0, 4, "nan", 3, 6]), "line 15: node 3 has demand nan"),
        (vrp(demands=[0, 4, 10**30, 3, 6]), "line 15: node 3 has demand"),
        (vrp(demands=[2, 4, 5, 3, 6]), "line 13: node 1 is the depot, but has demand 2"),
        (vrp([*POINTS[:4], ("inf", 0)]), "line 11: node 5 has coordinates inf 0"),
        (vrp([*POINTS[:4], ("nan", 0)], EDGE_WEIGHT_TYPE="GEO"), "line 11: node 5 has coord"),
        (vrp(CAPACITY=0), "the capacity must be above 0"),
        (vrp(CAPACITY="inf"), "line 5: CAPACITY must be a finite number"),
        (vrp(DISTANCE=-1), "the route-length limit must be above 0"),
        (vrp(SERVICE_TIME=-1), "node 2 has service time -1"),
        (vrp(more=section("SERVICE_TIME", [1] * 5)), "a service time at the depot"),
        (explicit_vrp("0 1\n-2 0", [0, 1]), "line 12: a distance is -2"),
        (explicit_vrp("0 1\nnan 0", [0, 1]), "line 12: a distance is nan"),
        (explicit_vrp(f"0 {2**63 - 1} 1 0", [0, 1]), "line 11: a distance is 9.2"),
        (explicit_vrp("9e14 1 1", [0, 1, 1], "LOWER_ROW"), "a solution could cost more than"),
        (vrp(demands=[0, *[9e11] * 4], CAPACITY=1e12), "the demands add up to 3.6e+12"),
        (vrp(VEHICLES=1), "the fleet is too small: 1 vehicles of capacity 9 cannot carry"),
        (vrp(demands=[0, 5, 5, 5, 1], VEHICLES=2), "cannot serve 3 customers that each fill over"),
        (vrp(DISTANCE=259), "line 12: node 5 cannot be served: the trip there and back takes 260"),
        (vrp(DISTANCE=260, SERVICE_TIME=1), "node 5 cannot be served"),
        (vrp(POINTS[::-1], [6, 3, 5, 4, 0], depot=5, DISTANCE=259), "node 1 cannot be served"),
        (vrp(more=windows((0, 900), (9, 8))), "line 23: node 5 has time window 9 8, which closes"),
        (vrp(more=windows((0, 900), (0, 129))), "node 5 cannot be served: its window closes"),
        (vrp(more=windows((0, 259), (0, 900))), "node 5 cannot be served: the depot closes"),
        (vrp(POINTS[:1], [0]), "line 3: an instance needs a depot and at least one customer"),
        (vrp(DIMENSION=1_000_002), "line 3: 1,000,001 customers are over the limit of 1,000,000"),
        (explicit_vrp("1", DIMENSION=10_002), "over the limit of 10,000 with a distance matrix"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_senseless_and_unsolvable_instances_are_refused(refusal, text, message):
    assert message in refusal(text)


def test_limits_that_are_just_met_are_accepted(read):
    assert optimum(read(vrp(VEHICLES=2, DISTANCE=300))) == 500
    assert read(vrp(DISTANCE=260, more=windows((0, 260), (130, 130)))).customer_count == 4


def test_a_customer_that_only_a_detour_reaches_is_accepted(read):
    forbidden = 2**31 - 1
    text = explicit_vrp(f"0 1 {forbidden}\n9 0 1\n1 9 0", [0, 1, 1], DISTANCE=3)
    assert optimum(read(text)) == 3


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.vrp").open("wb") as file:
        file.truncate(limits.MOST_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 1,000,000,000 bytes"):
        read_instance(tmp_path / "huge.vrp")


def test_too_many_stops_are_refused(refusal, monkeypatch):
    monkeypatch.setattr("routelake.formats.stops.MOST_CUSTOMERS", 3)
    assert "over the limit of 3 customers" in refusal(STOPS, capacity=9)
