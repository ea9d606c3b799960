-- One row per distinct solution that a training set's SQL chose, with its metrics.
-- Features come from the metric tables alone, so that SQL cannot pass a cost off as one.

with distinct_solutions as (
    select
        instance_key, run_key, label, solver, cost, gap_percent, is_good,
        count(distinct is_good) over (partition by shape_key) > 1 as is_contradicted
    from chosen join candidates using (run_key)
    qualify row_number() over (partition by shape_key order by cost, label, run_key) = 1
)

select
    distinct_solutions.instance_key, run_key, label, solver, distinct_solutions.cost, gap_percent,
    is_good, is_contradicted,
    solution_metrics as metrics,
    instance_features as features
from distinct_solutions
left join solution_metrics using (run_key)
left join instance_features on instance_features.instance_key = distinct_solutions.instance_key
order by distinct_solutions.instance_key, is_good desc, run_key
