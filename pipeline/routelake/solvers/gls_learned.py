"""Guided local search that penalises the edges which a model says good solutions lack."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from routelake.models.edge_model import EdgeModel
from routelake.problem.distances import Floats
from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.search.badness import Badness
from routelake.search.network import Encoding
from routelake.solvers import gls
from routelake.solvers.contract import Answer, Request, Solver, parameter

_RATED_NEIGHBOURS = 20


@dataclass(frozen=True)
class LearnedParameters(gls.GlsParameters):
    guidance: Literal["model", "shuffled"] = parameter(
        "model", "the model's probabilities, or as a control the same ones dealt to other edges"
    )
    trust: float = parameter(1.0, "badness is length x (1 - probability) to this power")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.trust <= 10:
            raise ValueError("trust must be from 0 to 10")


def _solve(instance: Instance, request: Request, parameters: LearnedParameters) -> Answer:
    if request.model is None:
        raise InputError("gls-learned needs the edge model of a lake")
    badness_of = partial(_badness, request.model, parameters)
    return gls.guided_search(instance, request, parameters, badness_of)


def _badness(model: Path, parameters: LearnedParameters, encoding: Encoding) -> Badness:
    near = encoding.network.neighbours[1:, :_RATED_NEIGHBOURS].astype(np.intp)
    size = len(near) + 1
    ends = np.arange(1, size)[:, None], np.pad(near, ((0, 0), (1, 0)))
    tails, heads = np.divmod(np.unique(np.maximum(*ends) * size + np.minimum(*ends)), size)
    chances: Floats = EdgeModel.load(model).probabilities(encoding.instance, tails, heads)
    if parameters.guidance == "shuffled":
        chances = np.random.RandomState(0).permutation(chances)
    # An edge that is not rated joins far customers, and counts as having no chance.
    factors = np.ones((size, size), np.float32)
    factors[tails, heads] = (1 - chances) ** parameters.trust
    return Badness(1.0, 0.0, 0.0, factors)


def _warm_up(instance: Instance) -> None:
    gls.warm_up(instance)
    EdgeModel.warm_up()


SOLVER = Solver(
    name="gls-learned",
    summary="guided local search that penalises the edges a trained model finds unlikely",
    revision="1",
    solve=_solve,
    supports=gls.GLS.supports,
    parameters=LearnedParameters,
    is_seeded=False,
    needs_model=True,
    warm_up=_warm_up,
    packages=("numba",),
)
