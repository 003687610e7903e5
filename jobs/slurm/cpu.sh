#!/usr/bin/env bash
# An analysis on a CPU cluster, with a rank on each core. It goes back into the queue when it is
# preempted or runs out of time, and then resumes. The arguments are those of `morphvq run`:
#
#   sbatch --ntasks=256 --partition=NAME jobs/slurm/cpu.sh scans/ -o analysis --groups table.csv
#
#SBATCH --job-name=morphvq
#SBATCH --ntasks=16
#SBATCH --cpus-per-task=1
#SBATCH --hint=nomultithread
#SBATCH --mem-per-cpu=2G
#SBATCH --time=1:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# Slurm runs a copy of this file, but remembers its path, which some versions follow with "$*".
submitted=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p')
# shellcheck source=jobs/slurm/in_job.sh
source "$(cd "$SLURM_SUBMIT_DIR" && dirname "$(realpath "${submitted%" $*"}")")/in_job.sh"

run_or_requeue "$@" --device cpu
