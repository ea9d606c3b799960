# What the workflow needs under any executor. Snakemake loads this by itself, beside --profile.

# The lake has its own lock, which a killed run does not leave behind.
nolock: true
rerun-incomplete: true

# The planner knows what is missing; a shorter list of shards is no reason to run again.
rerun-triggers: [mtime, params]

# One failed job must not stop the other shards.
keep-going: true
show-failed-logs: true
scheduler: greedy
