import numpy as np
import pytest
from scipy import stats

from routelake.learn import statistics
from routelake.learn.statistics import Estimate, Progress


def gaps(seed, count=24):
    """Skewed, correlated gaps of two solvers, whose true means are 0.6 and 1."""
    random = np.random.default_rng(seed)
    hardness = random.gamma(4, 0.25, count)
    return 0.6 * hardness * random.gamma(9, 1 / 9, count), hardness * random.gamma(9, 1 / 9, count)


def test_seeds_are_averaged_within_their_instance():
    assert statistics.instance_means(["b", "a", "b", "b"], [1, 7, 2, 6]).tolist() == [7, 3]


def test_a_paired_difference_agrees_with_scipy():
    ours, theirs = gaps(0)
    found = statistics.paired_difference(ours, theirs)
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_rel(ours, theirs).confidence_interval()
    )
    assert (found.value, found.count) == (pytest.approx(ours.mean() - theirs.mean()), 24)


def test_too_little_data_gives_no_interval():
    assert statistics.mean([]) == Estimate(None)
    assert statistics.mean([3]) == Estimate(3, count=1)
    assert statistics.ratio_of_means([1], [2]) == Estimate(0.5, count=1)
    assert statistics.ratio_of_means([1, 2], [0, 0]) == Estimate(None, count=2)
    assert statistics.ratio_of_means([1, 1, 1], [0, 0, 3]) == Estimate(1, count=3)
    assert statistics.paired_test([], []) is None


@pytest.mark.parametrize("successes", [0, 3, 10])
def test_a_share_has_wilsons_interval(successes):
    found = statistics.share(np.arange(10) < successes)
    expected = stats.binomtest(successes, 10).proportion_ci(method="wilson")
    assert (found.value, found.low, found.high) == pytest.approx((successes / 10, *expected))


def test_the_ends_of_a_ratios_interval_are_just_significant():
    ours, theirs = gaps(1)
    found = statistics.ratio_of_means(ours, theirs)
    assert found.low < found.value == pytest.approx(ours.mean() / theirs.mean())
    for end in (found.low, found.high):
        assert stats.ttest_rel(ours, end * theirs).pvalue == pytest.approx(0.05)


def test_a_ratios_interval_covers_the_truth_19_times_in_20():
    found = [statistics.ratio_of_means(*gaps(seed)) for seed in range(1000)]
    assert 0.925 < np.mean([ratio.low < 0.6 < ratio.high for ratio in found]) < 0.97


def test_halving_and_doubling_cancel_in_a_geometric_mean():
    found = statistics.geometric_mean([0.5, 2, 0.25, 4])
    assert (found.value, found.low * found.high) == pytest.approx((1, 1))


def test_the_paired_test_ignores_ties_and_rounding_noise():
    assert statistics.paired_test([1, 2, 3, 4, 5, 6, 0], [0] * 7) == pytest.approx(2 / 2**6)
    assert statistics.paired_test([0.1 + 0.2] * 9, [0.3] * 9) == 1


def test_holms_correction():
    assert statistics.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_missing_or_unpaired_values_are_refused():
    with pytest.raises(ValueError, match="finite"):
        statistics.mean([1, None])
    with pytest.raises(ValueError, match="cannot pair"):
        statistics.paired_difference([1, 2], [1])


def test_time_to_target():
    slow = Progress(np.array([1.0, 6, 8]), np.array([9.0, 3, 2]))
    quick = Progress(np.array([1.0, 2, 9]), np.array([5.0, 2, 1]))
    assert [slow.time_to_target(gap) for gap in (9, 4, 1)] == [1, 6, np.inf]
    assert statistics.time_to_target_ratio([quick], [slow]) == pytest.approx(1 / 4)
    assert statistics.time_to_target_ratio([slow], [quick]) == pytest.approx(4)
    assert statistics.time_to_target_ratio([quick, slow], [slow]) == pytest.approx(1 / 2)
