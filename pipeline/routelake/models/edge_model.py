"""The model of which edges good solutions contain."""

from dataclasses import dataclass
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from routelake.measure.edge_features import EDGE_FEATURES, edge_features, surroundings_of
from routelake.measure.registry import EDGE_FEATURES_REVISION
from routelake.models import forest
from routelake.models.stored import StoredModel, read_model
from routelake.problem.distances import Convention, Floats
from routelake.problem.instance import Instance

KIND = "edge"
FEATURE_REVISIONS = dict.fromkeys(EDGE_FEATURES, EDGE_FEATURES_REVISION)

_EDGES_AT_ONCE = 100_000


@dataclass(frozen=True)
class EdgeModel:
    """Predicts, from the instance alone, whether a good solution travels between two nodes."""

    stored: StoredModel

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "EdgeModel":
        """Read a stored model. A foreign, damaged or outdated one raises `InputError`."""
        return cls(read_model(path, KIND, FEATURE_REVISIONS))

    def probabilities(self, instance: Instance, tails: ArrayLike, heads: ArrayLike) -> Floats:
        """One probability per pair of node numbers, which broadcast against each other."""
        ends = np.broadcast_arrays(tails, heads)
        around, chances = surroundings_of(instance), np.empty(ends[0].size)
        columns = [list(EDGE_FEATURES).index(name) for name in self.stored.features]
        for first in range(0, len(chances), _EDGES_AT_ONCE):
            batch = slice(first, first + _EDGES_AT_ONCE)
            rows = edge_features(instance, ends[0].flat[batch], ends[1].flat[batch], around)
            chances[batch] = forest.probabilities(self.stored.forest, rows.take(columns, axis=1))
        return chances.reshape(ends[0].shape)

    @staticmethod
    def warm_up() -> None:
        """Compile or load the kernels, so that a solver's clock need not cover that."""
        corners = np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]])
        blank = EdgeModel(StoredModel(forest.treeless(len(EDGE_FEATURES)), FEATURE_REVISIONS))
        blank.probabilities(Instance("", np.arange(4.0), 9, Convention.EXACT, corners), 0, 1)
