"""The phases in which runs are made, and the stages that follow them."""

from importlib import import_module

from routelake.lake.keys import key_of
from routelake.study.model import Study

TRAINING, PLAIN, GUIDED = PHASES = ("training", "plain", "guided")

MODEL_FILE = "edge_model.json"
"""The file of the learning stage that guided solvers are given."""

QUALITY_MODELS = "quality-models"
"""The folder of the learning stage that holds a model for each training set."""

STAGES = {
    "learning": ("routelake.study.learning", (TRAINING,)),
    "comparison": ("routelake.study.comparison", PHASES),
}
"""In order: each stage's module, which has `ingredients(study)`, and the phases that it reads."""


def stage_folders(study: Study, phase_keys: dict[str, str]) -> dict[str, str]:
    """The folder of each stage that the study has, named by all that its results depend on."""
    folders: dict[str, str] = {}
    for stage, (module, phases) in STAGES.items():
        if (ingredients := import_module(module).ingredients(study)) is not None:
            key = key_of(ingredients, [phase_keys.get(phase) for phase in phases], folders)
            folders[stage] = f"{stage}-{key[:16]}"
    return folders
