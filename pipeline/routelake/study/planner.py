"""From a study file to a frozen plan. All bad input is refused here, before any solving."""

import os
import shutil
from collections.abc import Callable, Iterator

from routelake.formats.text import blaming
from routelake.lake import views
from routelake.lake.catalog import bare_connection
from routelake.lake.instance_store import InstanceReader
from routelake.lake.keys import key_of
from routelake.lake.layout import Lake
from routelake.lake.parts import add_empty_parts, damaged_parts, write_part
from routelake.study.groups import create_members, store_groups
from routelake.study.imports import import_solutions
from routelake.study.locator import is_built_in
from routelake.study.metrics import metrics_of
from routelake.study.phases import plan_phases
from routelake.study.plan import Plan
from routelake.study.reading import StudyFile
from routelake.study.stages import GUIDED, PHASES, PLAIN, TRAINING, stage_folders
from routelake.study.variants import Variant, variants_of
from routelake.study.wanted import Database, count_of, members_of, references_key

MOST_RUNS = 20_000_000


def make_plan(
    file: StudyFile, lake: Lake, *, retry_failed: bool, width: int, tell: Callable[[str], None]
) -> Plan:
    """Plan what is missing. The caller holds the lake's lock until the last job has ended."""
    study = file.study
    _check_name_is_free(file, lake)
    _set_damage_aside(lake, tell)
    add_empty_parts(lake)
    variants = variants_of(file, lake)
    measures = _measures(file)
    sources = store_groups(file, lake, tell)
    with bare_connection() as database:
        create_members(database, study.name, lake, sources)
        _check_budgets(database, file, variants)
        import_solutions(database, file, lake, tell)
        phase_of = {name: _phase_of(file, name, variants) for name in study.experiments}
        _check_unseen(database, file, lake, phase_of)
        phase_keys = {
            phase: key_of([_experiment_key(database, file, variants, n) for n in names], measures)
            for phase in PHASES
            if (names := [name for name in phase_of if phase_of[name] == phase])
        }
        with blaming(file.path):
            stages = stage_folders(study, phase_keys)
        plan = Plan(
            study=study,
            folder=file.path.parent,
            lake=lake,
            sources=sources,
            variants=variants,
            phase_of=phase_of,
            phase_keys=phase_keys,
            stages=stages,
            measures=measures,
            retry_failed=retry_failed,
            width=width,
            key=key_of(study.model_dump(exclude={"jobs"}), sources, phase_keys, stages)[:16],
            instance_count=count_of(database, "(select distinct instance_key from members)"),
            study_file=_place_of(file, lake),
        )
        write_part(plan.members_file, database.table("members").to_arrow_table())
        write_part(plan.imported_file, database.sql("from imported").to_arrow_table())
        plan.remaining = plan_phases(database, plan, list(phase_keys))
        _drop_stale_markers(database, plan)
    plan.save()
    return plan


def _place_of(file: StudyFile, lake: Lake) -> str | None:
    """Counted from the lake, so that a copy of a project does not point at the original."""
    return None if is_built_in(file.path) else os.path.relpath(file.path.resolve(), lake.root)


def _check_name_is_free(file: StudyFile, lake: Lake) -> None:
    """A study replaces its namesake, whose runs `prune` would then delete."""
    for record in lake.records():
        if record.name == file.study.name and record.file is not None:
            other = (lake.root / record.file).resolve()
            if other.is_file() and other.read_bytes() != file.path.read_bytes():
                cause = f"the lake's study {record.name} comes from {other}"
                raise file.fault(["name"], f"{cause}; give this one another name, or another lake")


def _measures(file: StudyFile) -> dict[str, list[tuple[str, str, str]]]:
    metrics = metrics_of(file.study, file.path.parent, file.fault)
    return {
        table: [(metric.name, metric.revision, metric.meaning) for metric in listed]
        for table, listed in metrics.items()
    }


def _set_damage_aside(lake: Lake, tell: Callable[[str], None]) -> None:
    for path in damaged_parts(lake):
        # Markers go first: a crash between the two steps must not hide the loss.
        for marker in lake.root.glob("work/*/*/measured"):
            marker.unlink()
        aside = lake.damaged / "-".join([*path.parts[-3:], "damaged"])
        aside.parent.mkdir(exist_ok=True)
        path.replace(aside)
        tell(f"{path} is damaged. It is now in {lake.damaged}, and its rows will be made again.")


def _check_budgets(database: Database, file: StudyFile, variants: list[Variant]) -> None:
    runs = 0
    for name, experiment in file.study.experiments.items():
        members = members_of(database, experiment.instances)
        for variant in (variant for variant in variants if variant.experiment == name):
            runs += len(members) * len(variant.seeds)
            if (seconds := variant.budget.seconds_by_instance) is not None and (
                lacking := set(members["name"].to_pylist()) - seconds.keys()
            ):
                cause = f"seconds_by_instance gives {variant.label} no time for {min(lacking)}"
                raise file.fault(["experiments", name], cause)
    if runs > MOST_RUNS:
        raise file.fault(["experiments"], f"{runs:,} runs, but a study has at most {MOST_RUNS:,}")


def _phase_of(file: StudyFile, experiment: str, variants: list[Variant]) -> str:
    if experiment in file.study.training_experiments:
        return TRAINING
    is_guided = any(v.needs_trained_model for v in variants if v.experiment == experiment)
    return GUIDED if is_guided else PLAIN


def _check_unseen(
    database: Database, file: StudyFile, lake: Lake, phase_of: dict[str, str]
) -> None:
    """A guided solver that meets its training instances would look better than it is."""
    experiments = file.study.experiments
    if not (guided := [name for name, phase in phase_of.items() if phase == GUIDED]):
        return
    groups = [g for name in file.study.training_experiments for g in experiments[name].instances]
    seen = dict(_layouts(database, lake, groups))
    for name in guided:
        for layout, tested in _layouts(database, lake, experiments[name].instances):
            if (trained := seen.get(layout)) is not None:
                alike = "" if trained == tested else f", which has the customers of {tested}"
                cause = f"the model is trained on {trained}{alike}; test it on other instances"
                raise file.fault(["experiments", name, "instances"], cause)


def _layouts(database: Database, lake: Lake, groups: list[str]) -> Iterator[tuple[str, str]]:
    """Each instance's layout key and name."""
    reader = InstanceReader(lake)
    for member in members_of(database, groups).to_pylist():
        yield reader.instance(member["source"], member["position"]).layout_key, member["name"]


def _experiment_key(database: Database, file: StudyFile, variants: list[Variant], name: str) -> str:
    """A hash of an experiment's content, in which the place of its files plays no part."""
    experiment = file.study.experiments[name]
    groups = ", ".join(map(views.literal, experiment.instances))
    contents = database.sql(f"""
        select bit_xor(hash(
            instance_group, position, instance_key, name, set_name, reference_cost, reference_kind
        )) from members where instance_group in ({groups})
        union all
        select bit_xor(hash(label, run_key)) from imported where experiment = {views.literal(name)}
    """).fetchall()
    solvers = [
        (v.label, v.spec.name, v.revision, v.parameters, v.seeds, v.budget, v.batch, v.own_model,
         *v.file_keys)
        for v in variants
        if v.experiment == name
    ]  # fmt: skip
    roles = experiment.model_dump(include={"instances", "baseline", "controls"})
    return key_of(name, contents, solvers, roles)


def _drop_stale_markers(database: Database, plan: Plan) -> None:
    for phase in set(PHASES) - set(plan.phase_keys):
        shutil.rmtree(plan.work / phase, ignore_errors=True)
    # Another study or a merge may have changed the best costs, and so the gaps.
    references = plan.references_file
    if references.exists() and references.read_text() != references_key(database, plan):
        plan.measured_file(list(plan.phase_keys)[-1]).unlink(missing_ok=True)
    is_measured = all(plan.measured_file(phase).exists() for phase in plan.phase_keys)
    if not is_measured:
        plan.guided_marker.unlink(missing_ok=True)
    is_listed = plan.study.name in (record.name for record in plan.lake.records())
    is_current = is_measured and is_listed and plan.lake.catalog.exists()
    for marker in plan.work.glob("finished-*"):
        if not (is_current and marker == plan.finished_file):
            marker.unlink()
    for leftover in [plan.refusal_file, plan.crash_file, *plan.work.glob("compiled-*")]:
        leftover.unlink(missing_ok=True)
