-- Two rows per instance: its good solution, and one worse one, so that the classes are balanced.
-- A solver is drawn first and then one of its solutions, so more seeds give it no more weight.

with drawn as (
    select good_run_key, worse_run_key
    from rivals
    where is_eligible
    qualify row_number() over (
        partition by instance_key order by md5(instance_key || label), shape_key, worse_run_key
    ) = 1
)

select good_run_key as run_key, true as is_good from drawn
union all
select worse_run_key as run_key, false as is_good from drawn
