#!/usr/bin/env bash
#SBATCH --job-name=perfcal --exclusive --ntasks-per-node=1 --time=15
# Calibrates every node of the job, and names the odd ones. Arguments go to `perfcal calibrate`.
#     sbatch --nodes=64 --gpus-per-node=4 calibrate.sbatch --label 2027-01
set -uo pipefail
shards=$PWD/shards-$SLURM_JOB_ID

# A node that fails is a result, so the others go on, however long they take.
srun --kill-on-bad-exit=0 --wait=0 --cpu-bind=none perfcal calibrate --shard-dir "$shards" "$@"
perfcal merge "$shards"
perfcal fleet --expect "$SLURM_JOB_NODELIST"
