#!/bin/bash
#SBATCH --job-name=ppiscale
#SBATCH --ntasks=32
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=4G
#SBATCH --time=06:00:00
#
# sbatch deploy/slurm.sh JOB.toml
#
# Starts a Dask scheduler here and one worker for each task, then runs the job. ppiscale, the mirror, the
# store and the working directory must be on a filesystem that all nodes share. If time runs out, submit
# it again: the run resumes. Nodes are often shared, so the cluster accepts only this job's TLS key.
set -euo pipefail

job=${1:?usage: sbatch deploy/slurm.sh JOB.toml}
host=${PPISCALE_SCHEDULER_HOST:-$(hostname)}
private=$(mktemp -d "$PWD/.ppiscale-cluster.XXXXXX")
trap 'jobs -p | xargs -r kill; wait; rm -rf "$private"' EXIT

ppiscale cluster-key "$private/cluster.yaml" >/dev/null
export DASK_CONFIG=$private/cluster.yaml

common=(--protocol tls --scheduler-file "$private/scheduler.json" --no-dashboard --dashboard-address 127.0.0.1:0)
dask scheduler "${common[@]}" --host "$host" --port 0 &
srun dask worker "${common[@]}" --nthreads 1 --death-timeout 120 &

ppiscale run --config "$job" --scheduler "$private/scheduler.json"
