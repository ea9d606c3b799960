"""Read an instance or a solution in any supported format."""

import logging
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeVar

from routelake.formats import catalogue, tour, validation
from routelake.formats.catalogue import Membership, PublicSet
from routelake.formats.draft import Draft
from routelake.formats.sol import StatedSolution, parse_sol
from routelake.formats.solomon import parse_solomon
from routelake.formats.text import PathLike, blaming, read_text
from routelake.formats.vrplib import parse_vrplib
from routelake.problem.distances import Convention
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance, Objective
from routelake.problem.solution import Solution

Choice = TypeVar("Choice", bound=StrEnum)

_FORMAT_SIGN = re.compile(
    r"^[ \t]*+(?:(?P<vrplib>(?:DIMENSION|EDGE_WEIGHT_TYPE)\s*[:=\d]|NOMBRE\s*:|[A-Z_]+_SECTION\b)"
    r"|NUMBER\s+CAPACITY\s)",
    re.IGNORECASE | re.MULTILINE,
)
_SOLUTION_SIGN = re.compile(r"\s*route\s*#", re.IGNORECASE)
_HEAD_CHARACTERS = 2**16
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    """A user's choices about an instance. The last three are for tables of stops."""

    distances: str | None = None
    objective: str | None = None
    capacity: float | None = None
    depot: str | None = None
    matrix: PathLike | None = None


def read_instance(
    path: PathLike,
    *,
    distances: str | None = None,
    objective: str | None = None,
    capacity: float | None = None,
    depot: str | None = None,
    matrix: PathLike | None = None,
) -> Instance:
    """Read and check a VRPLIB, Solomon or CSV file, which is known by its content.

    Parameters
    ----------
    distances
        A `Convention`. By default: what the file states, a public instance's own, `round` if all
        coordinates are whole, else `exact`.
    objective
        An `Objective`, by default `distance`.
    capacity, depot, matrix
        For a table of stops: the vehicle capacity, the depot's id, and a file of distances.

    Raises
    ------
    InputError
        If the file is malformed, too large, another kind of problem, or has no solution.
    """
    options = Options(distances, objective, capacity, depot, matrix)
    return parse_instance(read_text(path), str(path), options)[0]


def read_solution(path: PathLike, instance: Instance) -> Solution:
    """Read a CVRPLIB solution or an LKH tour. The verifier, not this, judges the routes."""
    return read_stated_solution(path, instance).solution


def read_stated_solution(path: PathLike, instance: Instance) -> StatedSolution:
    """As `read_solution`, with the cost that the file claims."""
    return parse_solution(read_text(path), str(path), instance)


def parse_solution(text: str, origin: str, instance: Instance) -> StatedSolution:
    with blaming(origin):
        return tour.parse_tour(text, instance) if tour.is_tour(text) else parse_sol(text, instance)


def parse_instance(
    text: str, origin: str, options: Options, public: PublicSet | None = None
) -> tuple[Instance, Membership | None]:
    """An instance, and its place in a public set. `public` is the set that it was taken from."""
    objective = _choice(Objective, options.objective, "objective")
    distances = _choice(Convention, options.distances, "distances")
    with blaming(origin):
        draft = _parse(text, _stem(origin), options)
        validation.check_values(draft)
        instance = draft.depot_first()
        membership = _membership(instance, draft, origin, public)
        if membership is not None:
            instance = membership.public.with_fleet(instance, membership.name)
        objective = objective or instance.objective
        distances = _convention(draft, distances, objective, membership)
        if (distances, objective) != (instance.distances, instance.objective):
            instance = replace(instance, distances=distances, objective=objective)
        validation.check_solvable(instance, draft)
    is_unconfirmed = public is None and membership is not None and membership.entry is None
    if is_unconfirmed and distances is not _convention(draft, options.distances, objective, None):
        _log.warning(
            "%s: taken as public by its name and size, so distances are %s", origin, distances
        )
    return instance, membership


def is_table(text: str) -> bool:
    """Whether a text would be read as a table of stops."""
    return _parser(text) is None


def _parser(text: str) -> Callable[[str, str], Draft] | None:
    sign = _FORMAT_SIGN.search(text, 0, _HEAD_CHARACTERS)
    if sign is None:
        return None
    return parse_vrplib if sign["vrplib"] else parse_solomon


def _stem(origin: str) -> str:
    # pathlib would add a tenth to the time that a small file takes.
    return os.path.splitext(os.path.basename(origin))[0]  # noqa: PTH119, PTH122


def _choice(kind: type[Choice], given: str | None, what: str) -> Choice | None:
    try:
        return None if given is None else kind(str(given).lower())
    except ValueError:
        raise InputError(f"{what} must be one of {', '.join(kind)}, not {given!r}") from None


def _parse(text: str, name: str, options: Options) -> Draft:
    if not text or text.isspace():
        raise InputError("the file is empty")
    if _SOLUTION_SIGN.match(text):
        raise InputError("this is a solution, where an instance is expected")
    if (parse := _parser(text)) is None:
        from routelake.formats.stops import parse_stops

        return parse_stops(text, name, options.capacity, options.depot, options.matrix)
    draft = parse(text, name)
    for option in ("capacity", "depot", "matrix"):
        if getattr(options, option) is not None:
            raise InputError(f"--{option} is for tables of stops; this file states its own")
    return draft


def _membership(
    instance: Instance, draft: Draft, origin: str, public: PublicSet | None
) -> Membership | None:
    names = [] if instance.ids is not None else [instance.name, draft.title]
    for name in names:
        if membership := catalogue.recognise(instance, name):
            return membership
    is_on_record = instance.name.casefold() in catalogue.entries() if names else False
    if public is not None:
        if is_on_record:
            raise InputError(f"the content differs from the published {instance.name}")
        return Membership(public, instance.name, None)
    if is_on_record and not draft.states_distances:
        _log.warning("%s: not the public %s, so that set's rules do not apply", origin, names[0])
    return None


def _convention(
    draft: Draft, chosen: str | None, objective: Objective, membership: Membership | None
) -> Convention:
    stated = draft.instance.distances
    not_planar = (Convention.EXPLICIT, Convention.GREAT_CIRCLE)
    if chosen is not None:
        chosen = Convention(chosen.lower())
        if chosen is not stated and (stated in not_planar or chosen in not_planar):
            raise InputError(f"{chosen} distances cannot replace this file's, which are {stated}")
        return chosen
    if draft.states_distances:
        return stated
    if membership is not None:
        return membership.public.convention(objective)
    coordinates = draft.instance.coordinates
    assert coordinates is not None
    return Convention.ROUND if (coordinates == coordinates.round()).all() else Convention.EXACT
