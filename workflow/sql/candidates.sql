-- One row per solved run of the training experiments, under each label and group that it has.
-- Gaps count from the best of these runs, so no other study in the lake can change them.

with solved as (
    select distinct
        run_key, instance_key, instance, instance_group, customers, label, solver, seed,
        cost, route_count,
        (
            select min(reference_cost) from study_instances as member
            where member.study = $study and member.instance_key = results.instance_key
                and member.reference_kind in ('proven optimum', 'best known')
        ) as published_cost
    from results
    where study = $study and list_contains($experiments, experiment) and status = 'solved'
),

shapes as (
    select
        run_key,
        md5(
            instance_key || list_sort([least(route, list_reverse(route)) for route in routes])::text
        ) as shape_key
    from runs
    where run_key in (select run_key from solved)
),

bests as (
    select
        instance_key,
        min(cost) as best_cost,
        min(published_cost) as published_cost,
        first(shape_key order by cost, shape_key) as best_shape_key
    from solved join shapes using (run_key)
    group by instance_key
)

select
    run_key, instance_key, instance, instance_group, customers, label, solver, seed,
    cost, route_count, shape_key,
    case when cost = best_cost then 0 else 100 * (cost - best_cost) / nullif(best_cost, 0) end
        as gap_percent,
    shape_key = best_shape_key
        and coalesce(best_cost <= bests.published_cost * (1 + $good_gap / 100), true) as is_best
from solved join shapes using (run_key) join bests using (instance_key)
order by instance_key, run_key, label, instance_group
