"""The `learning` section of a study."""

from typing import Self

from pydantic import Field, model_validator

from routelake.study.section import Name, OneOrMore, Section, StudyPath

EDGES = "edges"
"""The name of the edge model's training set."""


class TrainingSet(Section):
    """Good and worse solutions that a model learns to tell apart: by default, a pair of each
    instance."""

    instances: OneOrMore[Name] | None = Field(default=None, min_length=1)
    """Groups of instances; all those of the training experiments if left out."""
    gap: tuple[float, float] = (1.0, 3.0)
    """The least and the most that the worse solution costs above the good one, in percent."""
    worse: OneOrMore[str] | None = Field(default=None, min_length=1)
    """Labels of the solvers whose solutions may be the worse one; all if left out."""
    equal_routes: bool = True
    """Whether both solutions must have the same number of routes."""
    sql: StudyPath | None = None
    """Your own query in place of the pairs. It selects `run_key` and `is_good` from
    `candidates`."""
    features: OneOrMore[Name] | None = Field(default=None, min_length=1)
    """Names of solution metrics and instance features; all, and all your own, if left out."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not 0 < self.gap[0] <= self.gap[1]:
            raise ValueError("gap must be two percentages above 0, lower first, such as [1, 3]")
        given = self.model_dump(exclude_defaults=True).keys()
        if self.sql and (strays := sorted(given & {"gap", "worse", "equal_routes"})):
            raise ValueError(f"{strays[0]} does not go with sql, which chooses the solutions")
        return self


class EdgeLearning(Section):
    """The model of which edges good solutions contain, which guides `gls-learned`."""

    trees: int = Field(default=100, ge=1, le=2000)
    """The number of boosted trees. A guided solver pays for each in its own time."""
    most_customers: int = Field(default=200_000, ge=1, le=10_000_000)
    """Instances are taken in a fixed random order until they have this many customers in all."""


class Learning(Section):
    """Models to train on the runs of some experiments."""

    experiments: OneOrMore[Name] = Field(min_length=1)
    """The experiments whose runs are the training data."""
    good_gap: float = Field(0.5, ge=0)
    """An instance's good solution is the best of those runs. Where a cost is published, it must
    lie at most this many percent above, or the instance is dropped."""
    training_sets: dict[Name, TrainingSet] = Field({"good-or-worse": TrainingSet()})
    """The data of one quality model each, by a name of your choice."""
    edges: EdgeLearning = EdgeLearning()
    """The edge model."""
    folds: int = Field(5, ge=2, le=10)
    """The number of folds in cross-validation. All rows of an instance stay in one."""

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        # They become file names, and some file systems ignore letter case.
        names = [EDGES, *(name.casefold() for name in self.training_sets)]
        if len(set(names)) < len(names):
            raise ValueError(f"training sets need different names, and {EDGES} is taken")
        return self
