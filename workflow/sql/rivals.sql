-- One row per run whose gap lies in the band, with the good solution that it would be paired with.

with good as (
    select instance_key, run_key, shape_key, route_count
    from candidates
    where is_best
    qualify row_number() over (partition by instance_key order by cost, label, run_key) = 1
)

select
    instance_key,
    candidates.label,
    candidates.shape_key,
    candidates.run_key as worse_run_key,
    good.run_key as good_run_key,
    candidates.route_count = good.route_count or not $equal_routes as is_eligible
from candidates join good using (instance_key)
where
    gap_percent between $lowest_gap and $highest_gap
    and candidates.shape_key != good.shape_key
    and ($worse::text[] is null or list_contains($worse::text[], label))
