"""The public benchmark sets: where they come from, their rules, and how to recognise them."""

import csv
import hashlib
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from routelake.problem.distances import Convention
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance, Objective


class Repository(NamedTuple):
    """A GitHub repository at a pinned commit."""

    name: str
    commit: str


_CVRPLIB = Repository("vidalt/CVRPLIB", "34985dd200238b69b8eb18abb8e4b0f6fd8b9257")
_INSTANCES = Repository("PyVRP/Instances", "1445e12e99fc8c252994e45c902ed61db645fa58")
_VRPLIB = Repository("PyVRP/VRPLIB", "6d3c0a2f86de8478196e8758490fc3551ad81417")
_AILS = Repository("INFORMSJoC/2023.0106", "4ff361153681635149e30305057251e9035ec6b7")


@dataclass(frozen=True)
class PublicSet:
    """A published set. `names` is a pattern for its instances, whose groups state their shape.

    The groups are `nodes`, `customers` or `hundreds` (of customers), and `fleet` where the set
    fixes the number of routes.
    """

    name: str
    credit: str
    names: str
    distances: Convention
    repository: Repository
    folder: str
    is_all_proven: bool = False

    def match(self, name: str) -> re.Match[str] | None:
        return re.fullmatch(self.names, name, re.IGNORECASE)

    def convention(self, objective: Objective) -> Convention:
        """Published results truncate distances only when they minimise distance alone."""
        is_untruncated = objective is Objective.VEHICLES_FIRST and self.has_time_windows
        return Convention.EXACT if is_untruncated else self.distances

    @property
    def has_time_windows(self) -> bool:
        return self.distances is Convention.TRUNC1

    def with_fleet(self, instance: Instance, name: str) -> Instance:
        match = self.match(name)
        if match is None or (fleet := match.groupdict().get("fleet")) is None:
            return instance
        return replace(instance, fleet_limit=int(fleet), fleet_minimum=int(fleet))

    def has_shape(self, instance: Instance, name: str) -> bool:
        """Whether an instance has the size that its name promises, and the set's constraints."""
        match = self.match(name)
        stated = {} if match is None else match.groupdict()
        count = instance.customer_count
        actual = {"nodes": count + 1, "customers": count, "hundreds": count / 100}
        return (
            all(int(stated[group]) == size for group, size in actual.items() if group in stated)
            and self.has_time_windows == (instance.time_windows is not None)
            and (self.distances is Convention.EXPLICIT) == (instance.matrix is not None)
        )


def _fixed_fleet(letter: str, credit: str) -> PublicSet:
    names = rf"{letter}-n(?P<nodes>\d+)-k(?P<fleet>\d+)"
    return PublicSet(letter, credit, names, Convention.ROUND, _CVRPLIB, letter)


_ROUND, _EXACT, _TRUNC1 = Convention.ROUND, Convention.EXACT, Convention.TRUNC1
_ALL_SETS = [
    _fixed_fleet("A", "Augerat et al. 1995"),
    _fixed_fleet("B", "Augerat et al. 1995"),
    _fixed_fleet("E", "Christofides and Eilon 1969"),
    _fixed_fleet("F", "Fisher 1994"),
    _fixed_fleet("M", "Christofides, Mingozzi and Toth 1979"),
    _fixed_fleet("P", "Augerat et al. 1995"),
    PublicSet("X", "Uchoa et al. 2017", r"X-n(?P<nodes>\d+)-k\d+", _ROUND, _INSTANCES, "CVRP"),
    PublicSet(
        "XML100",
        "Queiroga, Sadykov, Uchoa and Vidal 2022",
        r"XML(?P<customers>100)_\d{4}_\d\d",
        _ROUND,
        _CVRPLIB,
        "XML",
        is_all_proven=True,
    ),
    PublicSet(
        "AGS",
        "Arnold, Gendreau and Sörensen 2019",
        r"(Antwerp|Brussels|Flanders|Ghent|Leuven)[12]",
        _ROUND,
        _INSTANCES,
        "CVRP/XXL",
    ),
    PublicSet("CMT", "Christofides, Mingozzi and Toth 1979", r"CMT\d+", _EXACT, _AILS, "data"),
    PublicSet("Golden", "Golden et al. 1998", r"Golden_\d+", _EXACT, _CVRPLIB, "Golden"),
    PublicSet("Li", "Li, Golden and Wasil 2005", r"Li_\d+", _EXACT, _CVRPLIB, "Li"),
    PublicSet(
        "tai",
        "Rochat and Taillard 1995",
        r"tai(?P<customers>75|100|150|385)[a-d]?",
        _EXACT,
        _CVRPLIB,
        "Taillard",
    ),
    PublicSet(
        "DIMACS",
        "Loggi and ORTEC, 12th DIMACS challenge",
        r"(Loggi|ORTEC)-n(?P<nodes>\d+)-k\d+",
        Convention.EXPLICIT,
        _CVRPLIB,
        "DIMACS",
    ),
    PublicSet(
        "Solomon",
        "Solomon 1987",
        r"(C|R|RC)[12][01]\d",
        _TRUNC1,
        _VRPLIB,
        "tests/data/cvrplib/Vrp-Set-Solomon",
    ),
    PublicSet(
        "GH",
        "Gehring and Homberger 1999",
        r"(C|R|RC)[12]_(?P<hundreds>\d+)_\d+",
        _TRUNC1,
        _INSTANCES,
        "VRPTW",
    ),
]
PUBLIC_SETS = {public.name: public for public in _ALL_SETS}
_WHOLLY_ON_RECORD = {"A", "B", "E", "F", "M", "P", "CMT", "Golden", "Li", "Solomon"}
_ANY_NAME = re.compile(
    "|".join(re.sub(r"\?P<\w+>", "", public.names) for public in _ALL_SETS), re.IGNORECASE
)


class Entry(NamedTuple):
    """What is on record about one public instance."""

    fingerprint: str
    cost: float
    is_proven: bool
    vehicles_first_cost: float | None


class Membership(NamedTuple):
    """An instance's set and published name. Without an entry, only name and shape vouch for it."""

    public: PublicSet
    name: str
    entry: Entry | None


def find_set(name: str) -> PublicSet:
    """The set of that name, in any letter case."""
    for public in _ALL_SETS:
        if public.name.casefold() == name.casefold():
            return public
    raise InputError(f"unknown public set {name!r}; choose from {', '.join(PUBLIC_SETS)}")


def set_with_name(name: str) -> PublicSet | None:
    """The set that has instances named like this."""
    if not _ANY_NAME.fullmatch(name):
        return None
    return next(public for public in _ALL_SETS if public.match(name))


def recognise(instance: Instance, name: str) -> Membership | None:
    """The public instance of that name, if this is it: by content where that is on record."""
    if (public := set_with_name(name)) is None:
        return None
    if (entry := entries().get(name.casefold())) is not None:
        is_it = entry.fingerprint == fingerprint(instance)
    else:
        is_it = public.name not in _WHOLLY_ON_RECORD and public.has_shape(instance, name)
    return Membership(public, name, entry) if is_it else None


def fingerprint(instance: Instance) -> str:
    """A hash of the numbers in an instance's file, whatever its layout."""
    limits = [instance.capacity, instance.fleet_limit or 0, instance.route_length_limit or 0]
    tables = [instance.demands, instance.coordinates, instance.matrix]
    digest = hashlib.sha256()
    for values in [limits, *tables, instance.service_times, instance.time_windows]:
        # Adding zero turns -0.0, which some files have and some copies drop, into 0.0.
        digest.update(b"|" if values is None else (np.asarray(values, "<f8") + 0.0).tobytes())
    return digest.hexdigest()[:12]


@cache
def entries() -> dict[str, Entry]:
    """The record, by name in lower case."""
    with Path(__file__).with_name("public_instances.csv").open(encoding="utf-8") as file:
        return {
            name.casefold(): Entry(
                hash_, float(cost), proven == "1", float(other) if other else None
            )
            for name, hash_, cost, proven, other in list(csv.reader(file))[1:]
        }
