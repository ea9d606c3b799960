"""Estimates with 95% intervals, and paired tests.

The instance is the unit: every function takes one value per instance, so average an instance's
seeds first, with `instance_means`. Intervals are in closed form, so they need no random numbers,
and their cost grows only with the number of instances.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

CONFIDENCE = 0.95

_UPPER_TAIL = (1 + CONFIDENCE) / 2
_TIE_DIGITS = 9
_CLOCK_RESOLUTION = 1e-4


@dataclass(frozen=True)
class Estimate:
    """A value, its 95% interval and the number of instances behind it.

    The value is None when it is undefined. The bounds are None when the data cannot give them.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    count: int = 0


@dataclass(frozen=True)
class Progress:
    """A run's best gap so far at each time that it improved. The last is its result."""

    seconds: NDArray[np.float64]
    gaps: NDArray[np.float64]

    def at(self, seconds: NDArray[np.float64]) -> NDArray[np.float64]:
        """The best gap at each moment; NaN before the first solution."""
        return np.r_[np.nan, self.gaps][np.searchsorted(self.seconds, seconds, side="right")]

    def time_to_target(self, gap: float) -> float:
        """When the run first did as well as that; infinity if it never did."""
        reached = np.flatnonzero(self.gaps <= gap + 10.0**-_TIE_DIGITS)
        return float(self.seconds[reached[0]]) if reached.size else math.inf


def time_to_target_ratio(runs: Sequence[Progress], baseline: Sequence[Progress]) -> float:
    """On one instance, the time that `runs` take to reach a target over the time of `baseline`.

    The target of a pair of runs is the worse of their results. Both reach it, so no pair is left
    out and no time is guessed, and swapping the solvers inverts the ratio. Runs pair in order, the
    shorter list starting again, and pairs combine by their geometric mean.
    """
    logs = []
    for turn in range(max(len(runs), len(baseline))):
        pair = runs[turn % len(runs)], baseline[turn % len(baseline)]
        target = max(run.gaps[-1] for run in pair)
        own, other = (max(run.time_to_target(target), _CLOCK_RESOLUTION) for run in pair)
        logs.append(math.log(own / other))
    return math.exp(sum(logs) / len(logs))


def instance_means(instances: ArrayLike, values: ArrayLike) -> NDArray[np.float64]:
    """Average the values that share an instance. The result is in sorted order of instance."""
    _, groups = np.unique(np.asarray(instances), return_inverse=True)
    return np.bincount(groups, weights=_sample(values)) / np.bincount(groups)


def margin(deviation: ArrayLike, count: ArrayLike) -> NDArray[np.float64]:
    """Half the width of Student's interval for a mean, from the sample standard deviation."""
    count = np.asarray(count, dtype=float)
    return stdtrit(count - 1, _UPPER_TAIL) * np.asarray(deviation, dtype=float) / np.sqrt(count)


def mean(values: ArrayLike) -> Estimate:
    """The mean, with Student's interval."""
    sample = _sample(values)
    if sample.size < 2:
        return Estimate(float(sample[0]) if sample.size else None, count=sample.size)
    centre, half = float(sample.mean()), float(margin(sample.std(ddof=1), sample.size))
    return Estimate(centre, centre - half, centre + half, sample.size)


def share(values: ArrayLike) -> Estimate:
    """The mean of values from 0 to 1, with Wilson's interval, which stays wide at 0 and at 1.

    Fractions, such as two seeds of three, vary less than 0s and 1s, so it errs on the wide side.
    """
    sample = _sample(values)
    if not sample.size:
        return Estimate(None)
    observed, weight = float(sample.mean()), float(ndtri(_UPPER_TAIL)) ** 2 / sample.size
    centre = (observed + weight / 2) / (1 + weight)
    half = math.sqrt(weight * observed * (1 - observed) + weight**2 / 4) / (1 + weight)
    low, high = max(0.0, centre - half), min(1.0, centre + half)
    return Estimate(observed, min(low, observed), max(high, observed), sample.size)


def geometric_mean(ratios: ArrayLike) -> Estimate:
    """The geometric mean of positive ratios, with Student's interval on their logarithms."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        logs = mean(np.log(_sample(ratios)))
        value, low, high = (
            None if log is None else float(np.exp(log)) for log in (logs.value, logs.low, logs.high)
        )
    return Estimate(value, low, high, logs.count)


def paired_difference(values: ArrayLike, baseline: ArrayLike) -> Estimate:
    """The mean of `values - baseline`, instance by instance."""
    return mean(_differences(values, baseline))


def ratio_of_means(values: ArrayLike, baseline: ArrayLike) -> Estimate:
    """The mean of `values` over the mean of `baseline`, paired, with Fieller's interval.

    The interval leaves out 1 exactly when that of `paired_difference` leaves out 0. There is none
    when the baseline's mean cannot be told from 0, and no ratio when that mean is not positive.
    """
    top, bottom = _pair(values, baseline)
    count = top.size
    if not count or bottom.mean() <= 0:
        return Estimate(None, count=count)
    ratio = float(top.mean() / bottom.mean())
    if count < 2:
        return Estimate(ratio, count=count)
    # The interval holds each r for which the mean of top - r * bottom cannot be told from 0.
    # Solving for r - ratio, not r, avoids cancellation when the two are nearly proportional.
    spread = np.cov(top - ratio * bottom, bottom) * margin(1.0, count) ** 2
    leading = bottom.mean() ** 2 - spread[1, 1]
    if leading <= 0:
        return Estimate(ratio, count=count)
    root = math.sqrt(spread[0, 1] ** 2 + leading * spread[0, 0])
    low, high = (float(ratio + (side - spread[0, 1]) / leading) for side in (-root, root))
    return Estimate(ratio, low, high, count)


def wins_ties_losses(values: ArrayLike, baseline: ArrayLike) -> tuple[int, int, int]:
    """On how many instances `values` is lower than `baseline`, the same, and higher."""
    signs = np.sign(_differences(values, baseline))
    return int((signs < 0).sum()), int((signs == 0).sum()), int((signs > 0).sum())


def paired_test(values: ArrayLike, baseline: ArrayLike) -> float | None:
    """The two-sided p-value of Wilcoxon's signed-rank test, or None without any pair."""
    from scipy.stats import wilcoxon  # slow to import

    differences = _differences(values, baseline)
    if not differences.size:
        return None
    untied = differences[differences != 0]
    return float(wilcoxon(untied).pvalue) if untied.size > 1 else 1.0


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Holm's correction of p-values for being several, in the order given."""
    raw = _sample(p_values)
    order = np.argsort(raw, kind="stable")
    corrected = np.empty_like(raw)
    corrected[order] = np.maximum.accumulate(raw[order] * np.arange(raw.size, 0, -1))
    return np.minimum(corrected, 1.0)


def _sample(values: ArrayLike) -> NDArray[np.float64]:
    sample = np.asarray(values, dtype=np.float64)
    if sample.ndim != 1 or not np.isfinite(sample).all():
        raise ValueError("expected one finite value per instance")
    return sample


def _pair(values: ArrayLike, baseline: ArrayLike) -> tuple[NDArray, NDArray]:
    first, second = _sample(values), _sample(baseline)
    if first.size != second.size:
        raise ValueError(f"cannot pair {first.size} values with {second.size}")
    return first, second


def _differences(values: ArrayLike, baseline: ArrayLike) -> NDArray[np.float64]:
    # Rounding keeps floating-point noise from counting as a win or from breaking a tie of ranks.
    return np.round(np.subtract(*_pair(values, baseline)), _TIE_DIGITS)
