#!/bin/sh
# Stores a tiny run as tests/pipeline/stored_runs/NAME, which every later version must open.
# Add one for each new format. Never make a released one again: its age is its purpose.
set -eu
[ $# -eq 2 ] || { echo "usage: $0 PROGRAM NAME" >&2; exit 2; }
program=$(realpath "$1")
stored=$(dirname "$(realpath "$0")")/$2
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

cat >tiny.toml <<'TOML'
vertices = 500
eigenpairs = 20
dense_points = 100
align = {fine_points = 64}
registration = {samples = 300}
zoomout = {first_size = 10, last_size = 12, samples = 300}
panel = {members = 2, samples = 200}

[network]
points = [200, 50]
radii = [0.16, 0.35]
widths = [4, 4]
down_blocks = [1, 1]
up_blocks = [1, 0]
descriptor_channels = 24
map_size = 12
steps = 40
TOML
"$program" synth -n 6 --vertices 500 -o bones
"$program" run bones/meshes --config tiny.toml --groups bones/groups.csv -o run

mkdir "$stored"
cp -r run/analysis.h5 run/scores run/specimens.csv bones/groups.csv bones/landmarks.csv "$stored"
du -sh "$stored"
