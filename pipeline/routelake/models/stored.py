"""The file format of a model: XGBoost's own JSON, with a label among its attributes.

The label says what the model predicts, and from which revisions of which features, so that a model
is never fed numbers that mean something else than those it was trained on.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from routelake.problem.errors import InputError

if TYPE_CHECKING:  # the planner reads the format version, and should not wait for Numba
    from routelake.models.forest import Forest

FORMAT_VERSION = 1
LABEL_ATTRIBUTE = "routelake"
LARGEST_FILE_BYTES = 200_000_000

_REMEDY = "train it again by running its study"


@dataclass(frozen=True)
class StoredModel:
    """A model's trees, and the revision of each of its features in column order."""

    forest: "Forest"
    features: dict[str, str]


def label(kind: str, features: Mapping[str, str]) -> str:
    """The value of `LABEL_ATTRIBUTE` for a model of features with these revisions."""
    return json.dumps({"format": FORMAT_VERSION, "kind": kind, "features": dict(features)})


def read_model(path: str | PathLike[str], kind: str, offered: Mapping[str, str]) -> StoredModel:
    """Load a model of one kind, all of whose features are `offered` at the same revision."""
    from routelake.models.forest import flatten

    try:
        if Path(path).stat().st_size > LARGEST_FILE_BYTES:
            raise InputError(f"a model may have at most {LARGEST_FILE_BYTES:,} bytes", path)
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the model: {error.strerror}", path) from None
    try:
        learner = json.loads(content)["learner"]
        stored = json.loads(learner["attributes"][LABEL_ATTRIBUTE])
        version, stored_kind, features = stored["format"], stored["kind"], dict(stored["features"])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError("not a model that routelake trained, or not all of one", path) from None
    if version != FORMAT_VERSION:
        raise InputError(f"the model has format {version}, not {FORMAT_VERSION}; {_REMEDY}", path)
    if stored_kind != kind:
        raise InputError(f"the model is of kind {stored_kind!r}, not {kind!r}", path)
    if outdated := [name for name, revision in features.items() if offered.get(name) != revision]:
        raise InputError(f"the model's feature {outdated[0]} has changed since; {_REMEDY}", path)
    try:
        forest = flatten(learner)
        if forest.feature_count != len(features):
            raise ValueError("its label does not match its trees")
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise InputError(f"the model cannot be used: {error}", path) from None
    return StoredModel(forest, features)
