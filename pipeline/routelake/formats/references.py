"""The cost that gaps are measured against, and how far it can be trusted."""

import logging
import math
from dataclasses import dataclass
from typing import Literal

from routelake.formats.catalogue import Membership
from routelake.formats.sol import StatedSolution
from routelake.problem.instance import Instance, Objective
from routelake.problem.solution import Solution
from routelake.problem.verifier import Verdict, verify

Kind = Literal["proven optimum", "best known"]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reference:
    """A reference cost, with verified routes where there are any.

    `fault` says why a published solution's routes were set aside. Its stated cost stays.
    """

    cost: float
    kind: Kind
    solution: Solution | None = None
    fault: str | None = None


def published_reference(
    instance: Instance, membership: Membership, stated: StatedSolution | None
) -> Reference | None:
    """The reference of a public instance. `stated` is its published solution, if at hand."""
    public, _, entry = membership
    if instance.matrix is None and instance.distances is not public.convention(instance.objective):
        return None
    if instance.objective is Objective.VEHICLES_FIRST:
        cost = entry and entry.vehicles_first_cost
        return Reference(cost, "best known") if cost else None
    is_proven = entry.is_proven if entry else public.is_all_proven
    kind: Kind = "proven optimum" if is_proven else "best known"
    if stated is None:
        return None if entry is None else Reference(entry.cost, kind)
    verdict = verify(instance, stated.solution)
    if (
        verdict.feasible
        and verdict.cost is not None
        and _is_sound(verdict.cost, stated, membership)
    ):
        return Reference(verdict.cost, kind, stated.solution)
    cost = entry.cost if entry else stated.cost
    return None if cost is None else Reference(cost, kind, fault=_fault(verdict, cost))


def own_reference(instance: Instance, stated: StatedSolution, origin: str) -> Reference | None:
    """The reference that a solution file beside a user's instance gives: its own true cost."""
    verdict = verify(instance, stated.solution)
    if verdict.feasible and verdict.cost is not None:
        return Reference(verdict.cost, "best known", stated.solution)
    _log.warning("%s: not used as a reference: %s", origin, verdict.violations[0])
    return None


def _is_sound(cost: float, stated: StatedSolution, membership: Membership) -> bool:
    if (entry := membership.entry) is None:
        return stated.agrees_with(cost)
    is_new_record = cost < entry.cost and not entry.is_proven
    return is_new_record or math.isclose(cost, entry.cost, rel_tol=1e-9)


def _fault(verdict: Verdict, cost: float) -> str:
    return "; ".join(verdict.violations) or f"the routes cost {verdict.cost:.12g}, not {cost:.12g}"
