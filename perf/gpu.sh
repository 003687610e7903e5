#!/usr/bin/env bash
# Tests and measures the CUDA back end on a GPU node, from a checkout or from an unpacked bundle.
#
#   perf/gpu.sh [FOLDER]               logs and results go to this new folder, or a temporary one
#   perf/gpu.sh --rehearse [FOLDER]    the same steps at small sizes, with the CPU for a GPU
#
# It runs the GPU tests, the benchmarks beside PyTorch, cuSOLVER and cuBLAS, 103 bones on the GPU and
# on the CPU, and the tests again under compute-sanitizer. It ends with one table of figure, baseline,
# ratio and target. The targets are for an H100 with 16 cores; one that is missed is marked, and is
# no failure. Exit status: 0 if every check passed, 1 if one failed, 2 if it cannot start.
#
# A checkout is built first, with nvcc. The steps then have 150 seconds each and 570 in all, and one
# that is cut short has failed. They need compute-sanitizer on the PATH, cuBLAS and cuSOLVER where the
# loader finds them, and NumPy and PyTorch in python3 or $PYTHON.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
python=${PYTHON:-python3}
budget=570
step_budget=150
device=cuda sizes=() bones=103 vertices=12000 settings=
if [[ ${1:-} == --rehearse ]]; then
  shift
  device=cpu sizes=(--small) bones=6 vertices=1500 settings=$'vertices = 1500\nnetwork.steps = 5'
fi

refuse() {
  echo "$1" >&2
  exit 2
}

# step NAME COMMAND...: logs the command, and notes its outcome in steps.csv.
step() {
  local left=$((deadline - SECONDS)) start=$EPOCHREALTIME status=0 outcome
  # With no time left a step gets a moment, since 0 would mean no limit.
  timeout --kill-after=5 "$((left < 1 ? 0 : left < step_budget ? left : step_budget)).01" "${@:2}" \
    >"$out/$1.log" 2>&1 || status=$?
  case $status in
    0) outcome=passed ;;
    77) outcome=skipped ;;
    124) outcome="out of time" ;;
    *) outcome=failed ;;
  esac
  echo "$1,$outcome,$start,$EPOCHREALTIME" >>"$out/steps.csv"
  echo "$1: $outcome, with $((deadline - SECONDS)) s left"
  if ((status != 0)); then tail -n 20 "$out/$1.log"; fi
}

benchmarks() {
  local name
  for name in step_default step_paper solves nearest_1000 nearest_12000; do
    step "$name" "$benchmark" "$name" $device "$out/$name" "${sizes[@]}"
    step "${name}_baseline" env PYTHONPATH="$root" "$python" -B -m perf.baselines "$name" $device "$out/$name"
  done
}

# whole_run NAME DEVICE: analyses the bones, and carries three bones' landmarks to the others.
whole_run() {
  step "run_$1" "$morphvq" run "$out/bones/meshes" -o "$out/run_$1" --device "$2" \
    --config "$out/settings.toml" --threads $threads
  step "landmarks_$1" "$morphvq" landmarks "$out/run_$1" --templates "$out/templates.csv" \
    -o "$out/landmarks_$1" --device "$2"
}

whole_runs() {
  step synth "$morphvq" synth -n $bones --vertices $vertices -o "$out/bones"
  grep -E '^(specimen|bone_000[123]),' "$out/bones/landmarks.csv" >"$out/templates.csv" || true
  echo "$settings" >"$out/settings.toml"
  whole_run ours $device
  whole_run baseline cpu
}

sanitize() {
  # Only our kernels are watched. The program checks every CUDA call itself.
  step "$1" compute-sanitizer --tool "$1" --kernel-name kns=morphvq --report-api-errors no \
    --target-processes all --error-exitcode 1 "$tests"
}

if (($# > 1)) || [[ ${1:-} == -* ]]; then refuse "usage: perf/gpu.sh [--rehearse] [FOLDER]"; fi
if [[ $device == cuda && $(nvidia-smi -L 2>&1) != "GPU "* ]]; then
  refuse "There is no GPU here, so nothing was run. perf/gpu.sh --rehearse tries the steps on the CPU."
fi
"$python" -c "import numpy, torch; torch.zeros(1, device='$device')" ||
  refuse "$python lacks NumPy, or a PyTorch that can use $device. Set PYTHON to one that has them."
out=${1:-$(mktemp -d -t morphvq-gpu.XXXXXX)}
mkdir -p "$out"
[[ -z $(ls -A "$out") ]] || refuse "$out is not empty. Give a new folder."

if [[ -d $root/libexec ]]; then
  morphvq=$root/bin/morphvq tests=$root/bin/cuda_tests benchmark=$root/bin/device_benchmark
else
  "$root/jobs/setup.sh" morphvq cuda_tests device_benchmark
  morphvq=$root/build/morphvq tests=$root/build/tests/cuda_tests
  benchmark=$root/build/perf/device_benchmark
fi
threads=$(($(nproc) < 16 ? $(nproc) : 16))
export OMP_NUM_THREADS=$threads
# The times in steps.csv need a decimal point.
export LC_ALL=C
deadline=$((SECONDS + budget))

echo "step,outcome,start,end" >"$out/steps.csv"
step tests "$tests"
benchmarks
whole_runs
if [[ $device == cuda ]]; then
  sanitize memcheck
  sanitize racecheck
fi
echo
echo "With $threads threads. The logs are in $out."
"$python" "$root/perf/summary.py" $device "$out" | tee "$out/summary.txt"
