#!/usr/bin/env bash
# Submits a weak scaling study: so many synthetic bones a rank on each number of ranks, a job each.
#
#   jobs/slurm/weak.sh STUDY RANKS BONES_A_RANK [OPTION OF SBATCH...] [-- OPTION OF RUN...]
#   jobs/slurm/weak.sh weak 16,64,256,1024 8 --partition=NAME -- --preset fast
#
# The times go into STUDY/ranks-N. Numbers that are there already are left out.
set -euo pipefail
# shellcheck source=jobs/slurm/study.sh
source "$(dirname "$(realpath "$0")")/study.sh"

[[ ${3-} =~ ^[1-9][0-9]*$ ]] || usage
submit_study "$@"
