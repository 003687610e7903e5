#!/usr/bin/env bash
# An analysis on a GPU cluster, with a rank on each GPU. It is requeued and resumes as cpu.sh does.
#
#   sbatch --nodes=2 --partition=NAME jobs/slurm/gpu.sh scans/ -o analysis --groups table.csv
#
# Keep --ntasks-per-node equal to --gpus-per-node. Ask for all of a node's cores, since preparation
# and alignment run on them. Avoid --gpus-per-task: it hides the other GPUs from a rank, which
# then takes its own to be shared by the node's ranks, and plans for a part of its memory.
#
#SBATCH --job-name=morphvq
#SBATCH --nodes=1
#SBATCH --gpus-per-node=4
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=2G
#SBATCH --time=1:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# Slurm runs a copy of this file, but remembers its path, which some versions follow with "$*".
submitted=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p')
# shellcheck source=jobs/slurm/in_job.sh
source "$(cd "$SLURM_SUBMIT_DIR" && dirname "$(realpath "${submitted%" $*"}")")/in_job.sh"

run_or_requeue "$@" --device cuda # Fail at once, sooner than hold GPUs and not use them.
