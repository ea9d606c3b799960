"""Figures from papers, to stand beside ours in `findings`."""

# Arnold and Sörensen, "What makes a solution good?" (2017), Table 2, columns H1: classes 1 to 8.
_EARLY_STOP_PERCENT = {
    (1.0, 3.0): (66, 64, 67, 66, 81, 82, 86, 81),
    (3.0, 5.0): (72, 75, 76, 74, 91, 90, 90, 89),
}


def svm_accuracy(instance_class: int, gap: tuple[float, float]) -> float | None:
    """The accuracy of a linear SVM on S1-S10 and I1-I8, where the worse solutions come from a
    guided local search stopped early. None for a gap band that the paper does not have."""
    percent = _EARLY_STOP_PERCENT.get(gap)
    return None if percent is None else percent[instance_class - 1] / 100
