#!/usr/bin/env bash
# One job of a scaling study, as strong.sh and weak.sh submit it:
#
#   timed_run.sh FOLDER BONES [INPUT...] [OPTION OF RUN...]
#
# It makes that many synthetic bones, if any, analyses the input, and keeps the run's small tables
# as FOLDER. A resumed run would time only what was left, so a preempted job starts afresh.
#
#SBATCH --job-name=morphvq-study
#SBATCH --cpus-per-task=1
#SBATCH --hint=nomultithread
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=2:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# Slurm runs a copy of this file, but remembers its path, which some versions follow with "$*".
submitted=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p')
# shellcheck source=jobs/slurm/in_job.sh
source "$(cd "$SLURM_SUBMIT_DIR" && dirname "$(realpath "${submitted%" $*"}")")/in_job.sh"

folder=$1 bones=$2
shift 2
scratch=$folder.job-$SLURM_JOB_ID
rm -rf "$scratch"
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/kept"

if ((bones > 0)); then
  launch synth -n "$bones" -o "$scratch/bones"
  set -- "$scratch/bones/meshes" "$@"
fi
launch run "$@" -o "$scratch/run"
mv "$scratch"/run/{timings.csv,settings.toml,specimens.csv} "$scratch/kept"
mv -T "$scratch/kept" "$folder"
