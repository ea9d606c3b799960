# Slurm, through Snakemake's executor plugin (the extra `slurm`).
# Rules state their own threads, memory and run time, and double the last two on each retry.
executor: slurm
jobs: 100
retries: 2

# How long a file may take to appear on the shared file system.
latency-wait: 60

# squeue needs no accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
seconds-between-status-checks: 10

# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
#   constraint: one-cpu-model  # so that timed runs on different nodes compare
