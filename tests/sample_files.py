"""Small input files, and their optima by enumeration."""

import math
from itertools import permutations, product

from routelake.problem.solution import Solution
from routelake.problem.verifier import verify

POINTS = [(0, 0), (30, 40), (60, 80), (-50, 0), (-50, 120)]
DEMANDS = [0, 4, 5, 3, 6]
OPTIMUM = 500
"""Customers 1 and 2 lie on one ray, for 200. Customers 3 and 4 make a triangle of 300."""

BEST_ROUTES = "Route #1: 1 2\nRoute #2: 3 4\nCost 500\n"

STOPS = """\
id,x,y,demand
Depot,0.5,0.25,0
Zoë,30.5,40.25,4
0042,60.5,80.25,5
Café du Port,-49.5,0.25,3
=A1*2,-49.5,120.25,6
"""
IDS = ("Depot", "Zoë", "0042", "Café du Port", "=A1*2")

SOLOMON = """\
tiny

VEHICLE
NUMBER     CAPACITY
  3         9

CUSTOMER
CUST NO.  XCOORD.   YCOORD.    DEMAND   READY TIME  DUE DATE   SERVICE   TIME

    0       0          0          0          0       1000          0
    1      30         40          4          0         60         10
    2      60         80          5        100        200         10
    3     -50          0          3          0        500         10
    4     -50        120          6          0        500         10
"""


def section(name, rows):
    """A section with a row for each node, numbered from 1."""
    rows = [row if isinstance(row, tuple | list) else [row] for row in rows]
    lines = (" ".join(map(str, [node, *row])) for node, row in enumerate(rows, start=1))
    return "\n".join([f"{name}_SECTION", *lines]) + "\n"


def vrp(points=POINTS, demands=DEMANDS, *, depot=1, more="", **settings):
    """The text of a VRPLIB file. With the default settings, node k's demand is on line 12 + k."""
    header = {
        "NAME": "tiny",
        "TYPE": "CVRP",
        "DIMENSION": len(demands),
        "EDGE_WEIGHT_TYPE": "EUC_2D",
        "CAPACITY": 9,
    } | settings
    return (
        "".join(f"{key} : {value}\n" for key, value in header.items() if value is not None)
        + (section("NODE_COORD", points) if points else "")
        + section("DEMAND", demands)
        + f"{more}DEPOT_SECTION\n{depot}\n-1\nEOF\n"
    )


def explicit_vrp(numbers, demands=DEMANDS, layout="FULL_MATRIX", **settings):
    more = f"EDGE_WEIGHT_SECTION\n{numbers}\n" + settings.pop("more", "")
    kind = {"EDGE_WEIGHT_TYPE": "EXPLICIT", "EDGE_WEIGHT_FORMAT": layout}
    return vrp(None, demands, more=more, **kind, **settings)


def save(folder, text, name="tiny.vrp", encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def optimum(instance):
    """The least cost over every order of the customers and every way to cut it into routes."""
    best = math.inf
    for order in permutations(range(1, instance.customer_count + 1)):
        for cuts in product([False, True], repeat=len(order) - 1):
            routes = [[]]
            for node, is_cut in zip(order, [False, *cuts], strict=True):
                routes += [[]] * is_cut
                routes[-1] = [*routes[-1], node]
            verdict = verify(instance, Solution.of(routes))
            best = min(best, verdict.cost) if verdict.feasible else best
    return best
