"""The `learning` section of a study."""

from routelake.study.section import Name, OneOrMore, Section


class Learning(Section):
    """Models to train on the runs of some experiments."""

    experiments: OneOrMore[Name]
    """The experiments whose runs are the training data."""
