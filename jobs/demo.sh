#!/usr/bin/env bash
# Sets up, makes 24 ankle bones in three groups, analyses them under MPI, and carries three bones'
# landmarks to all. It replaces what an earlier call left in demo/.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

jobs/setup.sh

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
ranks=$(($(nproc) > 1 ? 2 : 1))
# Unbound, the ranks' threads can use every core. Open MPI does not count hardware threads as slots.
mpirun=(mpirun -n "$ranks" --bind-to none --oversubscribe)

rm -rf demo/run demo/landmarks
build/morphvq synth -n 24 -o demo/bones
"${mpirun[@]}" build/morphvq run demo/bones/meshes -o demo/run \
  --groups demo/bones/groups.csv --group-by group --landmarks demo/bones/landmarks.csv
grep -E '^(specimen|bone_000[123]),' demo/bones/landmarks.csv >demo/templates.csv
build/morphvq landmarks demo/run --templates demo/templates.csv -o demo/landmarks

cat <<EOF

The results are in $PWD/demo:
  run/scores/               shape variables, one table for each kind
  run/classification.csv    how well they predict the groups; more tests are in run/statistics/
  run/exports/              meshes, heat maps and points for other programs
  run/specimens.csv         each bone's status, and whether it was mirrored
  run/analysis.h5           everything that was computed
  landmarks/landmarks.csv   the carried landmarks; the true ones are in bones/landmarks.csv

Open the report in a browser: $PWD/demo/run/report.html
EOF
