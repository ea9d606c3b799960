"""The tables of instances, runs and measurements, which all studies in a lake share."""

import pyarrow as pa

from routelake.lake.table import FLAG, INTEGER, REAL, TEXT, Table, columns

_REALS = pa.list_(REAL)
_ROUTES = pa.list_(pa.list_(pa.int32()))

_STUDY = (TEXT, "The study's name.")
_INSTANCE_KEY = (TEXT, "A hash of the instance's content, distance convention and objective.")
_RUN_KEY = (TEXT, "A hash of instance, solver, revision, parameters, seed, budget, model, batch.")
_SOLUTION_KEY = (TEXT, "A hash of the instance and the routes as listed. Null without a solution.")
_NAME = (TEXT, "The instance's name.")
_CUSTOMERS = (INTEGER, "The number of customers.")
_SET_NAME = (TEXT, "The public set that the instance is from, if any.")
_SEED = (INTEGER, "The seed. Null for imported solutions and solvers without randomness.")
_STATUS = (TEXT, "solved, declined, no-solution, infeasible, crashed or timed-out.")
_COST = (REAL, "The verifier's cost, in the instance's units. Null unless solved.")
_SECONDS = (REAL, "Wall seconds, without compiling and reading. Null for imported solutions.")
_CPU_SECONDS = (REAL, "CPU seconds, child processes included.")
_BUDGET_SECONDS = (REAL, "The budget in wall seconds, if it was timed.")
_BUDGET_ITERATIONS = (INTEGER, "The budget in the solver's iterations, if it was counted.")
_PROVENANCE = {
    "name": _NAME,
    "set_name": _SET_NAME,
    "origin": (TEXT, "The file or generator that the instance came from."),
    "reference_cost": (REAL, "The published cost, if there is one."),
    "reference_kind": (TEXT, "What the published cost is: proven optimum or best known."),
    "reference_fault": (TEXT, "What is wrong with the published routes, if anything."),
}
_MEMBERSHIP = {
    "study": _STUDY,
    "experiment": (TEXT, "The experiment's name."),
    "label": (TEXT, "The solver's label in the experiment."),
    "instance_group": (TEXT, "The group of the study that the instance is from."),
    "instance_key": _INSTANCE_KEY,
    "run_key": _RUN_KEY,
}

INSTANCES = Table(
    "instances",
    "An instance that some study uses. Lists have one item per node, the depot first.",
    ("instance_key",),
    columns(
        instance_key=_INSTANCE_KEY,
        **_PROVENANCE,
        customers=_CUSTOMERS,
        capacity=(REAL, "What a vehicle carries, in the unit of the demands."),
        total_demand=(REAL, "The sum of the demands."),
        distances=(TEXT, "The distance convention."),
        objective=(TEXT, "distance or vehicles-first."),
        fleet_limit=(INTEGER, "The most routes, if limited."),
        fleet_minimum=(INTEGER, "The fewest routes."),
        route_length_limit=(REAL, "The most travel and service time of a route, if limited."),
        is_geographic=(FLAG, "Whether x and y are longitude and latitude in degrees."),
        x=(_REALS, "First coordinates."),
        y=(_REALS, "Second coordinates."),
        demands=(_REALS, "Demands."),
        service_times=(_REALS, "Service times."),
        earliest=(_REALS, "When time windows open."),
        latest=(_REALS, "When time windows close."),
        matrix=(_REALS, "Explicit distances, row after row."),
        ids=(pa.list_(TEXT), "The file's own ids."),
        reference_routes=(_ROUTES, "The published routes, if any."),
    ),
)

STORED_INSTANCES = pa.schema(
    [*INSTANCES.schema, ("source", TEXT), ("position", INTEGER), ("reference_key", TEXT)]
)

TRACE_POINT = columns(
    seconds=(REAL, "Wall seconds since the run began."),
    iteration=(INTEGER, "The solver's iteration, if it counts them."),
    cost=(REAL, "The best cost so far, as the solver states it."),
)

RUNS = Table(
    "runs",
    "An attempt that some study wants, once however many want it. Failed attempts are rows too.",
    ("run_key",),
    columns(
        run_key=_RUN_KEY,
        instance_key=_INSTANCE_KEY,
        solver=(TEXT, "The solver's name."),
        revision=(TEXT, "The solver's revision; for yours and for imports, a hash of content."),
        parameters=(TEXT, "All parameters as JSON, defaults included."),
        seed=_SEED,
        budget_seconds=_BUDGET_SECONDS,
        budget_iterations=_BUDGET_ITERATIONS,
        model_key=(TEXT, "A hash of the model that guided the solver, if one did."),
        batch=(TEXT, "The batch label of a timed run."),
        status=_STATUS,
        reason=(TEXT, "Why there is no solution, with the end of the solver's error output."),
        cost=_COST,
        route_count=(INTEGER, "The number of routes."),
        routes=(_ROUTES, "Customers by node number from 1, without the depot."),
        solution_key=_SOLUTION_KEY,
        seconds=_SECONDS,
        cpu_seconds=_CPU_SECONDS,
        finished_at=(pa.timestamp("us"), "When the run ended, in UTC."),
        versions=(TEXT, "The versions of Python, routelake and the solver's packages, as JSON."),
        cpu_model=(TEXT, "The processor."),
    ),
)

STORED_RUNS = RUNS.schema.append(pa.field("trace", pa.list_(pa.struct(TRACE_POINT))))
"""A run's trace is stored in its row, so that no crash can keep one without the other."""

TRACES = Table(
    "traces",
    "A new best cost within a run.",
    ("run_key", "step"),
    pa.schema(
        [*columns(run_key=_RUN_KEY, step=(INTEGER, "Its place in the run, from 1.")), *TRACE_POINT]
    ),
)

SOLUTION_METRICS = Table(
    "solution_metrics",
    "The metrics of a solved run.",
    ("run_key",),
    columns(run_key=_RUN_KEY, instance_key=_INSTANCE_KEY, solution_key=_SOLUTION_KEY),
    more_columns="One number per metric, such as `S1`; null where it is undefined.",
)

INSTANCE_FEATURES = Table(
    "instance_features",
    "The features of an instance.",
    ("instance_key",),
    columns(instance_key=_INSTANCE_KEY),
    more_columns="One number per feature, such as `I1`; null where it is undefined.",
)

STUDY_INSTANCES = Table(
    "study_instances",
    "An instance in a group of a study, under the name and reference that it has there.",
    ("study", "instance_group", "position"),
    columns(
        study=_STUDY,
        instance_group=(TEXT, "The group's name."),
        position=(INTEGER, "Its place in the group, from 0."),
        instance_key=_INSTANCE_KEY,
        **_PROVENANCE,
        customers=_CUSTOMERS,
        is_repeat=(FLAG, "Whether the group has the same content earlier. Repeats are not run."),
        source=(TEXT, "The partition of `tables/instances` that holds it."),
    ),
)

STUDY_RUNS = Table(
    "study_runs",
    "A run that a study wants, whether or not it has been made.",
    ("study", "experiment", "label", "run_key"),
    columns(**_MEMBERSHIP),
)

RESULTS = Table(
    "results",
    "A run as part of an experiment, with its instance and its gap.",
    STUDY_RUNS.key,
    columns(
        **_MEMBERSHIP,
        instance=_NAME,
        set_name=_SET_NAME,
        customers=_CUSTOMERS,
        solver=(TEXT, "The solver's name."),
        seed=_SEED,
        budget_seconds=_BUDGET_SECONDS,
        budget_iterations=_BUDGET_ITERATIONS,
        status=_STATUS,
        cost=_COST,
        route_count=(INTEGER, "The number of routes."),
        solution_key=_SOLUTION_KEY,
        seconds=_SECONDS,
        cpu_seconds=_CPU_SECONDS,
        reference_cost=(REAL, "The published cost, or else the lowest among runs and your .sol."),
        reference_kind=(TEXT, "proven optimum, best known, or best in this lake."),
        gap_percent=(REAL, "How far the cost lies above the reference, in percent of it."),
    ),
)

SHARED_TABLES = (
    INSTANCES,
    RUNS,
    TRACES,
    SOLUTION_METRICS,
    INSTANCE_FEATURES,
    STUDY_INSTANCES,
    STUDY_RUNS,
    RESULTS,
)
