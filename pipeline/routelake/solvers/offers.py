"""What a user's solver may ask to be told, and what its asking shows that it supports."""

from collections.abc import Collection

from routelake.solvers.contract import DeclinedError, Request, Trait

OFFERED = ("seconds", "iterations", "seed", "threads")


def offered_values(request: Request, wanted: Collection[str]) -> dict[str, float | None]:
    """The value of each offer. The kind of budget that is not in force is None."""
    if request.budget.seconds and "iterations" in wanted and "seconds" not in wanted:
        raise DeclinedError("the solver takes iterations but no seconds, so no time budget")
    values = request.budget.seconds, request.budget.iterations, request.seed, request.threads
    return dict(zip(OFFERED, values, strict=True))


def traits_for(wanted: Collection[str]) -> frozenset[Trait]:
    """Every kind of instance, since the verifier catches a broken rule, and the fitting requests.

    A solver that asks for no budget at all, such as a construction, runs under either kind.
    """
    lacking = {Trait.WARM_START}
    if "seconds" in wanted and "iterations" not in wanted:
        lacking.add(Trait.ITERATIONS)
    if "threads" not in wanted:
        lacking.add(Trait.THREADS)
    return frozenset(Trait) - lacking
