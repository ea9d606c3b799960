"""The one model of a study file. Defaults live here and nowhere else."""

from pydantic import Field

from routelake.study.experiment_model import Experiment
from routelake.study.group_model import InstanceGroup
from routelake.study.learning_model import Learning
from routelake.study.section import Name, Section


class Jobs(Section):
    """How runs are packed into jobs, and when one counts as hung. None of it is in a run's key."""

    minutes: float = Field(default=10, gt=0, le=10_000)
    """About how long a job of runs should take."""
    memory_mb: int | None = Field(default=None, ge=100)
    """The memory that a job of runs asks for; by the size of its instances if left out."""
    seconds_per_run: float | None = Field(default=None, gt=0)
    """About how long a run with an iteration budget takes; learnt from the lake if left out."""
    grace_seconds: float = Field(default=20, ge=0, le=1e6)
    """A timed run is stopped this long after one and a half times its budget."""
    iteration_seconds: float = Field(default=3600, gt=0, le=1e6)
    """A run with an iteration budget is stopped after this long."""


class Study(Section):
    """A study: what to solve, with what, and what to learn from it."""

    name: Name = ""
    """Its name in the lake; the file's name if left out."""
    description: str = ""
    """A sentence or two for the report."""
    instances: dict[Name, InstanceGroup] = Field(min_length=1)
    """Groups of instances, by a name of your choice."""
    experiments: dict[Name, Experiment] = Field(min_length=1)
    """Experiments, by a name of your choice."""
    metrics: dict[Name, str] = Field({})
    """Your own solution metrics: a column name, and the `module:name` of a function that takes
    an instance and a solution and returns a number or None."""
    features: dict[Name, str] = Field({})
    """Your own instance features, likewise, each a function of the instance alone."""
    learning: Learning | None = None
    """Models to train on the runs of some experiments."""
    jobs: Jobs = Jobs()
    """The size of jobs."""

    @property
    def training_experiments(self) -> list[str]:
        """The experiments whose runs the learning stage reads."""
        return list(self.learning.experiments) if self.learning else []
