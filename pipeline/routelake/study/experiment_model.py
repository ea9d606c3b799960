"""The `experiments` section of a study: instances x solvers x seeds x budget."""

import itertools
import math
from collections import Counter
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, JsonValue, StrictInt, model_validator

from routelake.study.section import Name, OneOrMore, Section, StudyPath

PUBLISHED = "published"
MOST_SEEDS = 10_000
MOST_GRID_POINTS = 10_000

Seconds = Annotated[float, Field(ge=1e-6, le=1e7)]


def _counted_seeds(value: Any) -> Any:
    if str(value).isdecimal() and 1 <= int(value) <= MOST_SEEDS:
        return list(range(1, int(value) + 1))
    if not isinstance(value, list) or len(set(map(repr, value))) < len(value):
        raise ValueError(f"give a count from 1 to {MOST_SEEDS}, or a list of different seeds")
    return value


Seeds = Annotated[
    list[Annotated[StrictInt, Field(ge=0, lt=2**31)]],
    Field(min_length=1, max_length=MOST_SEEDS),
    BeforeValidator(_counted_seeds),
]


class StudyBudget(Section):
    """What one run may spend. Give exactly one key."""

    iterations: int | None = Field(None, ge=0, lt=2**62, strict=True)
    """The solver's own iterations. The same seed then gives the same routes on any machine."""
    seconds: Seconds | None = None
    """Wall seconds on one thread."""
    seconds_per_customer: Seconds | None = None
    """Wall seconds for each customer of the instance."""
    seconds_by_instance: dict[str, Seconds] | None = None
    """Wall seconds for each instance, by its name."""

    @model_validator(mode="after")
    def _has_one_key(self) -> Self:
        self.require_one_of(*type(self).model_fields)
        return self

    @property
    def is_timed(self) -> bool:
        return self.iterations is None


class Arm(Section):
    """A solver in an experiment, or solutions that already exist. A bare name is enough."""

    name: Name
    """A built-in solver, a name for your own, or `published` for a public set's solutions."""
    label: str | None = Field(None, min_length=1, max_length=200)
    """What tables and the report call it; its name if left out. Not part of a run's key."""
    parameters: dict[str, JsonValue] = Field({})
    """Settings of the solver."""
    grid: dict[str, Annotated[OneOrMore[JsonValue], Field(min_length=1)]] = Field({})
    """Values to try for each setting. Each combination gets a label such as `mine size=10`."""
    budget: StudyBudget | None = None
    """Replaces the experiment's budget."""
    seeds: Seeds | None = None
    """Replaces the experiment's seeds."""
    model: StudyPath | None = None
    """A stored model for a solver that needs one, in place of the one that the study trains."""
    command: list[str] | None = Field(None, min_length=1)
    """Your solver as a program and its arguments, run without a shell."""
    function: str | None = None
    """Your solver as `module:name`, with the module beside the study file or installed."""
    entry_point: str | None = None
    """Your solver as an entry point in the group `routelake.solvers`."""
    files: OneOrMore[str] = Field([])
    """More files or patterns whose content is part of your solver's identity."""
    solutions: StudyPath | None = None
    """A folder or glob pattern of solution files to import, each named after its instance, as
    `a.sol`, `a_seed2.sol` and `a.old.sol` are after `a`."""

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys()
        if len(sources := sorted(given & {"command", "function", "entry_point", "solutions"})) > 1:
            raise ValueError(f"give {sources[0]} or {sources[1]}, not both")
        if self.is_imported and (strays := sorted(given - {"name", "label", "solutions"})):
            raise ValueError(f"{strays[0]} does not go with solutions that already exist")
        if both := sorted(self.grid.keys() & self.parameters.keys()):
            raise ValueError(f"{both[0]} is in both parameters and grid")
        if math.prod(map(len, self.grid.values())) > MOST_GRID_POINTS:
            raise ValueError(f"the grid has more than {MOST_GRID_POINTS:,} combinations")
        return self

    @property
    def is_imported(self) -> bool:
        return self.solutions is not None or self.name == PUBLISHED

    def grid_points(self) -> list[tuple[str, dict[str, JsonValue]]]:
        """The label and the settings of each combination in the grid."""
        points = []
        for values in itertools.product(*self.grid.values()):
            varied = dict(zip(self.grid, values, strict=True))
            words = [self.label or self.name, *(f"{key}={value}" for key, value in varied.items())]
            points.append((" ".join(words), self.parameters | varied))
        return points


class Experiment(Section):
    """Each solver runs on each instance with each seed. A solver without randomness runs once."""

    description: str = ""
    """A sentence for the report."""
    instances: OneOrMore[Name] = Field(min_length=1)
    """Names of groups under `instances`."""
    solvers: OneOrMore[Arm] = Field(min_length=1)
    """The solvers to run, and solutions to import."""
    seeds: Seeds = Field([1])
    """A list of seeds, or a count n for the seeds 1 to n."""
    budget: StudyBudget | None = None
    """The budget of each solver that has none of its own."""
    baseline: str | None = None
    """The label that the others are compared with."""
    controls: OneOrMore[str] = Field([])
    """Labels of further yardsticks, such as a guided solver with shuffled guidance."""
    batch: str | None = Field(None, min_length=1)
    """Part of each timed run's key; the experiment's name if left out. Change it to time all
    solvers afresh, side by side."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        labels = self.labels
        if repeated := [label for label, count in Counter(labels).items() if count > 1]:
            raise ValueError(f"two solvers have the label {repeated[0]!r}; give each its own")
        for label in filter(None, [self.baseline, *self.controls]):
            if label not in labels:
                raise ValueError(f"no solver has the label {label!r}; there are {labels}")
        for arm in self.solvers:
            if not (arm.is_imported or arm.budget or self.budget):
                raise ValueError(
                    f"{arm.name} has no budget; add one such as budget: {{seconds: 5}}"
                )
        return self

    @property
    def labels(self) -> list[str]:
        """Every label in the order of the file, with grids spelt out."""
        return [label for arm in self.solvers for label, _ in arm.grid_points()]
