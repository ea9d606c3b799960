"""Find the models that a lake's studies have trained."""

from os import PathLike
from pathlib import Path

from routelake.lake.layout import Lake
from routelake.problem.errors import InputError
from routelake.study.stages import MODEL_FILE


def edge_model_path(lake: str | PathLike[str]) -> Path:
    """The edge model of the study that ran last, among those that have one."""
    opened = Lake.open(lake)
    for record in reversed(opened.records()):
        for folder in record.stages:
            if (path := opened.stages(record.name) / folder / MODEL_FILE).is_file():
                return path
    raise InputError("this lake has no edge model; run a study that has `learning` in it", lake)
