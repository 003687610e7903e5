#!/usr/bin/env bash
# Fuzzes the parsers and repair under the address and undefined-behaviour sanitizers.
#
#   jobs/fuzz.sh                                every target, for a fixed number of seeded runs
#   jobs/fuzz.sh mesh -max_total_time=600       one target, with options for libFuzzer
#
# NAME stands for tests/fuzz/NAME_fuzzer.cpp. `tests/fuzz/NAME_seeds.py FOLDER`, if there is one,
# writes its first inputs. The corpus, the log and any input that fails stay in build-fuzz/.
# It needs jobs/setup.sh to have run, and its tools: jobs/install.sh jobs/fuzz-packages.txt
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

sources=(tests/fuzz/*_fuzzer.cpp)
mapfile -t names < <(basename -s _fuzzer.cpp "${sources[@]}")
if (($# > 0)); then names=("$1"); fi
options=(-seed=1 -runs=10000)
if (($# > 1)); then options=("${@:2}"); fi

fuzz() {
  local corpus=build-fuzz/$1_corpus log=build-fuzz/$1.log seeds=tests/fuzz/$1_seeds.py
  mkdir -p "$corpus"
  if [[ -f $seeds ]]; then python3 "$seeds" "$corpus"; fi
  if ! "build-fuzz/$1_fuzzer" -artifact_prefix="build-fuzz/$1-" -timeout=20 -malloc_limit_mb=256 \
    "${options[@]}" "$corpus" >"$log" 2>&1; then
    tail -n 60 "$log"
    return 1
  fi
  echo "fuzz: $1: $(tail -n 1 "$log")"
}

CXX=clang++-14 cmake -S tests/fuzz -B build-fuzz -G Ninja >/dev/null
cmake --build build-fuzz --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
  --target "${names[@]/%/_fuzzer}"
for name in "${names[@]}"; do fuzz "$name"; done
