"""Solution metrics and instance features by name. Their kernels load only when they are used.

S1-S10 and I1-I8 are those of Arnold and Sörensen, "What makes a solution good?" (2017). Lengths
are the instance's own, averaged over both directions; positions are `Instance.plane`.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from numbers import Real
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import NDArray

from routelake.problem.distances import Floats
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution


@dataclass(frozen=True)
class Metric:
    """One number about a solution or an instance.

    Attributes
    ----------
    revision
        Changes whenever the same input would give another value.
    source
        For a built-in metric, `module:name` within this folder, of a function of `Routes` or
        `Layout`. For a user's, a function of (instance, solution) or of the instance alone.
    """

    name: str
    revision: str
    source: str | Callable[..., float | None]
    meaning: str
    needs_coordinates: bool = False

    @cached_property
    def function(self) -> Callable[..., Any]:
        if isinstance(self.source, str):
            return resolve_name(f"{__package__}.{self.source}")
        return self.source


def _by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


# fmt: off
SOLUTION_METRICS = _by_name(
    Metric("S1", "1", "crossings:crossings_per_customer",
           "Crossings between routes, per customer", needs_coordinates=True),
    Metric("S2", "1", "solution_metrics:longest_edge",
           "Longest edge between two customers, mean over routes"),
    Metric("S3", "1", "solution_metrics:depot_edge",
           "Mean length of the edges at the depot"),
    Metric("S4", "1", "solution_metrics:separation",
           "Mean distance between the centres of two routes", needs_coordinates=True),
    Metric("S5", "1", "solution_metrics:width",
           "Width across the line from depot to centre, mean over routes", needs_coordinates=True),
    Metric("S6", "1", "solution_metrics:span",
           "Angle in radians that a route spans, mean over routes", needs_coordinates=True),
    Metric("S7", "1", "solution_metrics:mean_offset",
           "Mean distance of a customer from its route's axis", needs_coordinates=True),
    Metric("S8", "1", "solution_metrics:mean_angle",
           "Mean angle in radians of a customer from its route's axis", needs_coordinates=True),
    Metric("S9", "1", "solution_metrics:depth",
           "Distance from the depot to the farthest customer, mean over routes"),
    Metric("S10", "1", "solution_metrics:size_deviation",
           "Standard deviation of the number of customers per route"),
)

INSTANCE_FEATURES = _by_name(
    Metric("I1", "1", "instance_features:customers",
           "Number of customers"),
    Metric("I2", "1", "instance_features:fewest_routes",
           "Fewest routes that the total demand and the fleet allow"),
    Metric("I3", "1", "instance_features:utilisation",
           "Total demand over the capacity of the fewest routes"),
    Metric("I4", "1", "instance_features:pair_mean",
           "Mean distance between two customers"),
    Metric("I5", "1", "instance_features:pair_deviation",
           "Standard deviation of the distance between two customers"),
    Metric("I6", "1", "instance_features:depot_mean",
           "Mean distance from the depot to a customer"),
    Metric("I7", "1", "instance_features:depot_deviation",
           "Standard deviation of the distance from the depot to a customer"),
    Metric("I8", "1", "instance_features:angle_deviation",
           "Standard deviation of the customers' angles at the depot", needs_coordinates=True),
)
# fmt: on

EDGE_FEATURES_REVISION = "1"
"""Of all that `edge_features.py` computes."""

Wanted = Iterable[str | Metric] | None
"""Built-in metrics by name, mixed with users' own. None means all that are built in."""


def own_metric(name: str, function: Callable[..., float | None], revision: str) -> Metric:
    """Describe a user's function, to be passed among the `names` of the functions below."""
    if not callable(function):
        raise InputError(f"metric {name} must be a function")
    meaning = (function.__doc__ or "").strip().partition("\n")[0] or "The user's own metric"
    return Metric(name, revision, function, meaning)


def measure_instance(instance: Instance, names: Wanted = None) -> dict[str, float | None]:
    """An instance's features, each None where it is undefined."""
    from routelake.measure.instance_features import Layout

    features, layout = _chosen(names, INSTANCE_FEATURES), Layout(instance)
    values = [math.nan] * len(features)
    lent = _lent_to(features, instance)
    for column, feature in _applicable(features, instance):
        is_built_in = isinstance(feature.source, str)
        values[column] = feature.function(layout) if is_built_in else _own_value(feature, lent)
    return _named(features, values)


def measure_solution(
    instance: Instance, solution: Solution, names: Wanted = None
) -> dict[str, float | None]:
    """A solution's metrics, each None where it is undefined."""
    metrics = _chosen(names, SOLUTION_METRICS)
    return _named(metrics, measure_walks(instance, [solution.walk()], metrics)[0].tolist())


def measure_walks(
    instance: Instance, walks: Sequence[NDArray[np.integer]], names: Wanted = None
) -> Floats:
    """Metrics in bulk: a row per `Solution.walk`, a column per metric, NaN where undefined."""
    from routelake.measure.routes import routes_of

    metrics = _chosen(names, SOLUTION_METRICS)
    applicable = _applicable(metrics, instance)
    kernels = [(column, m.function) for column, m in applicable if isinstance(m.source, str)]
    own = [(column, m) for column, m in applicable if not isinstance(m.source, str)]
    lent = _lent_to(metrics, instance)
    table = np.full((len(walks), len(metrics)), math.nan)
    for row, walk, routes in zip(table, walks, routes_of(instance, walks), strict=True):
        for column, kernel in kernels:
            row[column] = kernel(routes)
        for column, metric in own:
            row[column] = _own_value(metric, lent, Solution.from_walk(walk))
    return table


def _chosen(names: Wanted, registry: dict[str, Metric]) -> list[Metric]:
    wanted = list(registry if names is None else names)
    if unknown := [name for name in wanted if isinstance(name, str) and name not in registry]:
        raise InputError(f"unknown metric {unknown[0]!r}; choose from {', '.join(registry)}")
    return [registry[name] if isinstance(name, str) else name for name in wanted]


def _applicable(metrics: list[Metric], instance: Instance) -> list[tuple[int, Metric]]:
    has_coordinates = instance.coordinates is not None
    return [
        (place, m) for place, m in enumerate(metrics) if has_coordinates or not m.needs_coordinates
    ]


def _lent_to(metrics: list[Metric], instance: Instance) -> Instance:
    """A read-only copy if any metric is a user's, so that it cannot change what others measure."""
    if all(isinstance(metric.source, str) for metric in metrics):
        return instance
    copies: dict[str, Any] = {}
    for field in fields(instance):
        if isinstance(array := getattr(instance, field.name), np.ndarray):
            copies[field.name] = array.copy()
            copies[field.name].flags.writeable = False
    lent = replace(instance, **copies)
    if lent.plane is not None:
        lent.plane.flags.writeable = False
    return lent


def _own_value(metric: Metric, instance: Instance, *solution: Solution) -> float:
    try:
        value = metric.function(instance, *solution)
    except Exception as error:
        raise InputError(f"metric {metric.name} failed on {instance.name}: {error!r}") from error
    if value is not None and not isinstance(value, Real | np.bool_):
        raise InputError(f"metric {metric.name} must return a number or None, not {value!r:.60}")
    return float(value) if value is not None and math.isfinite(value) else math.nan


def _named(metrics: list[Metric], values: list[float]) -> dict[str, float | None]:
    pairs = zip(metrics, values, strict=True)
    return {metric.name: None if math.isnan(value) else float(value) for metric, value in pairs}
