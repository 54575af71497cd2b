# Used by `netsvm run CONFIG --slurm`. Add your site's partition and account after "--":
#   netsvm run CONFIG --slurm -- --default-resources slurm_partition=short slurm_account=lab
executor: slurm
jobs: 200
retries: 2
latency-wait: 60
rerun-incomplete: true
# squeue sees failed jobs on clusters without accounting too.
slurm-status-command: squeue
config:
  - small_jobs=True
