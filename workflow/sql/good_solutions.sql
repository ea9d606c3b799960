-- One row per instance: its good solution. Keys are hashes, so the first ones are a random sample.

with good as (
    select instance_key, run_key, customers
    from candidates
    where is_best
    qualify row_number() over (partition by instance_key order by cost, label, run_key) = 1
)

select run_key, true as is_good
from good
qualify sum(customers) over (order by instance_key) - customers < $most_customers
