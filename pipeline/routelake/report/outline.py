"""What a page needs to know of a study besides its tables."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ExperimentOutline:
    """`budgets` has each label's budget in words, in the order of the study."""

    name: str
    description: str = ""
    budgets: dict[str, str] = field(default_factory=dict)
    pairs: list[tuple[str, str]] = field(default_factory=list)
    is_training: bool = False


@dataclass(frozen=True)
class Outline:
    """`training_sets` are those of the quality models. `meanings` has metrics and features."""

    name: str
    description: str
    experiments: list[ExperimentOutline]
    training_sets: list[str]
    meanings: dict[str, str]
