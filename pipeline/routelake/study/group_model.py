"""The `instances` section of a study: where instances come from, and which are taken."""

from typing import Literal, Self

from pydantic import Field, model_validator

from routelake.problem.instance import Objective
from routelake.study.section import OneOrMore, Section, StudyPath

MOST_INSTANCES = 1_000_000

_UCHOA_KEYS = {"customers", "depot", "layout", "demand", "route_size"}
_SELECTION_KEYS = {"names", "per_family", "min_customers", "max_customers", "every"}
_READER_KEYS = {"distances", "objective"}
_KEYS_BY_SOURCE = {
    "generate: uchoa": {"generate", "seed", *_UCHOA_KEYS},
    "generate: paper": {"generate", "seed", "instance_class"},
    "set": {"set", *_READER_KEYS, *_SELECTION_KEYS},
    "files": {"files", "capacity", "depot", "matrix", *_READER_KEYS, *_SELECTION_KEYS},
}


class InstanceGroup(Section):
    """Instances from one source: `generate`, `set` or `files`. Selections apply in this order."""

    generate: Literal["uchoa", "paper"] | None = None
    """`uchoa` is the scheme of X and XML100; `paper` has Arnold and Sörensen's eight classes."""
    set: str | None = None
    """A public set, such as `X`, `A` or `XML100`."""
    files: StudyPath | None = None
    """A file, folder, glob pattern or archive."""

    seed: int = Field(0, ge=0, lt=2**31)
    """Generated: another seed gives other instances."""
    instance_class: OneOrMore[int] | None = Field(None, min_length=1)
    """`paper`: a class from 1 to 8, or several to take in turn."""
    customers: OneOrMore[int] | None = Field(None, min_length=1)
    """`uchoa`: the number of customers, or several to take in turn."""
    depot: int | str | None = None
    """`uchoa`: digit A of an XML100 name, drawn for each instance if left out. CSV files: the id
    of the depot's row."""
    layout: int | None = None
    """`uchoa`: digit B, how customers are placed. Drawn if left out."""
    demand: int | None = None
    """`uchoa`: digit C, the kind of demands. Drawn if left out."""
    route_size: int | None = None
    """`uchoa`: digit D, how many customers a route has. Drawn if left out."""

    distances: Literal["round", "exact", "trunc1"] | None = None
    """The distance convention, where the usual one is not wanted."""
    objective: Objective | None = None
    """What a cost counts; distance if left out."""
    capacity: float | None = Field(None, gt=0)
    """CSV files: the capacity of a vehicle."""
    matrix: StudyPath | None = None
    """CSV files: a file of distances between the stops."""

    names: OneOrMore[str] | None = Field(None, min_length=1)
    """Take only these file names, without suffix. Patterns such as `XML100_*_01` work."""
    per_family: int | None = Field(None, ge=1)
    """Take this many of the names that agree up to their last `_`, as XML100's groups do."""
    min_customers: int | None = Field(None, ge=1)
    """Leave out smaller instances."""
    max_customers: int | None = Field(None, ge=1)
    """Leave out larger instances."""
    every: int | None = Field(None, ge=1)
    """Order by size and take every k-th."""
    skip: int = Field(0, ge=0, strict=True)
    """Leave out the first ones: of each family with `per_family`, and before `every` counts."""
    count: int | None = Field(None, ge=1, le=MOST_INSTANCES, strict=True)
    """Take at most this many. Generated groups need it."""

    @model_validator(mode="after")
    def _has_keys_of_its_source(self) -> Self:
        self.require_one_of("generate", "set", "files")
        source = f"generate: {self.generate}" if self.generate else "files" if self.files else "set"
        given = self.model_dump(exclude_defaults=True).keys()
        if strays := sorted(given - _KEYS_BY_SOURCE[source] - {"skip", "count"}):
            raise ValueError(f"{strays[0]} does not go with {source}")
        needed = {"uchoa": ["customers", "count"], "paper": ["instance_class", "count"], None: []}
        if missing := [key for key in needed[self.generate] if key not in given]:
            raise ValueError(f"{source} needs {' and '.join(missing)}")
        if self.generate and isinstance(self.depot, str):
            raise ValueError(f"depot must be a number for {source}")
        return self
