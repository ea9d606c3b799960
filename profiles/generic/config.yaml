# Any scheduler with a submit command (the extra `slurm` has the plugin).
# Rules state their own threads, memory and run time, and double the last two on each retry.
executor: cluster-generic
jobs: 100
retries: 2

# How long a file may take to appear on the shared file system.
latency-wait: 60

# PBS Pro and OpenPBS.
cluster-generic-submit-cmd: >-
  mkdir -p logs && qsub -V -N routelake -j oe -o logs/
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=0:{resources.runtime}:0
cluster-generic-cancel-cmd: qdel

# Grid Engine:
#   cluster-generic-submit-cmd: >-
#     mkdir -p logs && qsub -terse -V -cwd -N routelake -j y -o logs/
#     -l h_vmem={resources.mem_mb}M -l h_rt=0:{resources.runtime}:0
#   cluster-generic-cancel-cmd: qdel
#
# LSF:
#   cluster-generic-submit-cmd: >-
#     mkdir -p logs && bsub -J routelake -o logs/
#     -n {threads} -M {resources.mem_mb}MB -W {resources.runtime}
#
# Without cluster-generic-status-cmd, Snakemake does not notice a job that the scheduler kills.
# Stop the run and start it again; stored runs are kept.
