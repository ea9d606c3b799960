"""Spell out an experiment's solvers: each grid point loaded, checked and given its identity."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from routelake.lake.files import copy_file
from routelake.lake.layout import Lake
from routelake.problem.errors import InputError
from routelake.solvers.identity import digest_of
from routelake.solvers.registry import BUILT_IN, parameter_values, parse_parameters
from routelake.solvers.spec import SolverSpec
from routelake.study.experiment_model import Arm, StudyBudget
from routelake.study.reading import StudyFile


@dataclass(frozen=True)
class Variant:
    """One label of one experiment, with all that its runs have in common.

    Attributes
    ----------
    settings, parameters
        What the user set, and the same with the solver's defaults, both as JSON.
    seeds
        `[None]` for a solver without randomness.
    own_model
        The lake's copy of a model file that the study names.
    kernels
        The module of a built-in solver that must be compiled.
    file_keys
        The hashes of the files among a command's parameters.
    """

    experiment: str
    label: str
    spec: SolverSpec
    revision: str
    settings: str
    parameters: str
    seeds: list[int | None]
    budget: StudyBudget
    batch: str | None
    needs_trained_model: bool
    own_model: Path | None
    kernels: str | None
    file_keys: tuple[str, ...] = ()


def variants_of(file: StudyFile, lake: Lake) -> list[Variant]:
    """All solvers that the study runs, as opposed to those whose solutions it imports."""
    speller = _Speller(file, lake)
    variants: list[Variant] = []
    for name, experiment in file.study.experiments.items():
        for place, arm in enumerate(experiment.solvers):
            try:
                variants += [] if arm.is_imported else speller.variants(name, arm)
            except InputError as error:
                raise file.fault(["experiments", name, "solvers", place], error) from None
    return variants


class _Speller:
    def __init__(self, file: StudyFile, lake: Lake) -> None:
        self._study, self._folder, self._lake = file.study, file.path.parent, lake
        self._load = cache(SolverSpec.load)

    def variants(self, name: str, arm: Arm) -> Iterator[Variant]:
        experiment = self._study.experiments[name]
        source = arm.model_dump(include={"name", "command", "function", "entry_point", "files"})
        spec = SolverSpec(**source, folder=self._folder)
        if arm.name in BUILT_IN and (arm.command or arm.function or arm.entry_point):
            raise InputError(f"{arm.name} is a built-in solver; give yours another name")
        solver = self._load(spec)
        spec.check([*arm.parameters, *arm.grid])
        if arm.model and not solver.needs_model:
            raise InputError(f"{arm.name} takes no model")
        needs_trained_model = solver.needs_model and arm.model is None
        if needs_trained_model and self._study.learning is None:
            raise InputError(f"{arm.name} needs a model: add a learning section, or a model file")
        if needs_trained_model and name in self._study.training_experiments:
            raise InputError(f"{arm.name} needs the model that is trained on this very experiment")
        budget = arm.budget or experiment.budget
        assert budget is not None
        own_model = arm.model and self._kept_model(arm.model)
        module = BUILT_IN.get(arm.name, "").partition(":")[0].rpartition(".")[2]
        for label, settings in arm.grid_points():
            parameters = parameter_values(parse_parameters(solver, settings))
            yield Variant(
                experiment=name,
                label=label,
                spec=spec,
                revision=solver.revision,
                settings=json.dumps(settings),
                parameters=json.dumps(parameters, sort_keys=True, default=str),
                seeds=[*(arm.seeds or experiment.seeds)] if solver.is_seeded else [None],
                budget=budget,
                batch=(experiment.batch or name) if budget.is_timed else None,
                needs_trained_model=needs_trained_model,
                own_model=own_model,
                kernels=module if module and "numba" in solver.packages else None,
                file_keys=spec.file_keys(parameters),
            )

    def _kept_model(self, model: Path) -> Path:
        kept = self._lake.work(self._study.name) / "models" / f"{digest_of(model)}{model.suffix}"
        if not kept.exists():
            copy_file(model, kept)
        return kept.relative_to(self._lake.root)
