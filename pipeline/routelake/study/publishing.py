"""Make a plan the study's latest, so that views show its rows. A dry run never gets here."""

import time

from routelake.lake.catalog import build_catalog
from routelake.lake.files import copy_file
from routelake.lake.layout import StudyRecord
from routelake.lake.parts import read_part, write_part
from routelake.lake.tables import STUDY_INSTANCES
from routelake.study.plan import Plan
from routelake.study.stages import PHASES


def publish(plan: Plan) -> None:
    name, lake = plan.study.name, plan.lake
    # The record goes first, so that `prune` knows of the study whatever happens next.
    phases, stages = list(plan.phase_keys), list(plan.stages.values())
    lake.save_record(StudyRecord(name, time.time(), phases, stages, plan.measures, plan.study_file))
    members = read_part(plan.members_file, STUDY_INSTANCES.schema.names)
    write_part(lake.study_instances_file(name), members)
    for phase in PHASES:
        publish_phase(plan, phase)
    build_catalog(lake)


def publish_phase(plan: Plan, phase: str) -> None:
    """A phase that awaits its model keeps its earlier runs, which it may well want again."""
    published = plan.lake.study_runs_file(plan.study.name, phase)
    if phase not in plan.phase_keys:
        published.unlink(missing_ok=True)
    elif plan.wanted_file(phase).exists():
        copy_file(plan.wanted_file(phase), published)
