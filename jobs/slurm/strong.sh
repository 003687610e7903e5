#!/usr/bin/env bash
# Submits a strong scaling study: the same meshes on each number of ranks, a job each.
#
#   jobs/slurm/strong.sh STUDY RANKS [OPTION OF SBATCH...] -- INPUT... [OPTION OF RUN...]
#   jobs/slurm/strong.sh strong 16,32,64,128 --partition=NAME -- scans/ --preset fast
#
# The times go into STUDY/ranks-N. Numbers that are there already are left out.
set -euo pipefail
# shellcheck source=jobs/slurm/study.sh
source "$(dirname "$(realpath "$0")")/study.sh"

(($# >= 2)) || usage
submit_study "$1" "$2" 0 "${@:3}"
