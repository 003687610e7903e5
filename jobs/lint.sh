#!/usr/bin/env bash
# Checks the layout and the code of C++, shell and Python files. Any finding is a failure.
#
#   jobs/lint.sh                     the whole project
#   jobs/lint.sh src/io tests/io     these folders or files
#
# It needs jobs/setup.sh to have run, and its tools: jobs/install.sh jobs/lint-packages.txt
# With micromamba, it takes clang-tidy from conda-forge, which is twice as fast as Debian's.
set -euo pipefail

targets=()
root=$(dirname "$(dirname "$(realpath "$0")")")
for path in "${@:-$root}"; do targets+=("$(realpath -e --relative-to="$root" "$path")"); done
cd "$root"

# The targets' files whose paths match a pattern, new ones included.
files() {
  git ls-files --cached --others --exclude-standard -- "${targets[@]}" | { grep -E "$1" || true; } |
    while read -r file; do if [[ -f $file ]]; then echo "$file"; fi; done | sort -u
}

# One line for each run of clang-tidy, the largest first. Most of a run goes into the libraries'
# headers, so a folder's sources share one. Highway sources include themselves, and each benchmark
# or fuzzer is a program: those stand alone. A header is checked with the sources of its folder.
# So do the tests' rival devices, and CUDA sources, read as the C++ that the tests' emulated GPU compiles.
tidy_units() {
  local -A units=()
  local source unit header folder unbuilt='^$'
  if ! grep -q emulated_cuda build/lint/compile_commands.json; then
    echo "lint: CUDA is not in this build, so clang-tidy leaves out what needs it" >&2
    unbuilt='\.cu$|^tests/(emulation|device)/'
  fi
  while read -r source; do
    unit=$(dirname "$source")
    if [[ $unit =~ ^(perf|tests/fuzz|tests/support/devices)$ || $source == *.cu ]] ||
      grep -q foreach_target "$source"; then unit=$source; fi
    units[$unit]+=" $source"
  done < <({
    files '\.(cpp|cu)$'
    for header in $(files '\.(hpp|cuh)$'); do
      folder=$(dirname "${header/#include\/morphvq/src}")
      compgen -G "$folder/*.cpp" || true
      compgen -G "$folder/*.cu" || true
    done
  } | sort -u | grep -Ev "$unbuilt")
  for unit in "${units[@]}"; do echo "${#unit}$unit"; done | sort -rn | cut -d ' ' -f 2-
}

tidy() {
  # The compiler has checked shadowing file by file, and deprecations, which clang also finds in
  # libstdc++'s own sorts. One Highway target is as good as four.
  local source report flags=(-Wno-shadow -Wno-deprecated-declarations -Wold-style-cast -UNDEBUG
    -DHWY_COMPILE_ONLY_STATIC)
  for source in "${@:2}"; do flags+=("-include$PWD/$source"); done
  report=$("$CLANG_TIDY" -p build/lint --quiet "${flags[@]/#/--extra-arg=}" "$1" 2>&1) && return
  echo "$report"
  return 1
}
export -f tidy

lint_python() {
  [[ -n $(files '\.py$') ]] || return 0
  local venv=build/lint-venv
  if ! cmp -s jobs/lint-requirements.txt $venv/installed.txt; then
    python3 -m venv --system-site-packages $venv &&
      $venv/bin/pip install --quiet -r jobs/lint-requirements.txt &&
      cp jobs/lint-requirements.txt $venv/installed.txt || return
  fi
  files '\.py$' | xargs $venv/bin/ruff check &&
    files '\.py$' | xargs $venv/bin/ruff format --check &&
    files '\.py$' | sed '/^tests\//d' | xargs -r $venv/bin/mypy --strict
}

# From version 22, the checks pass over the libraries' headers.
if [[ ! -x build/clang-tidy/bin/clang-tidy ]] && command -v micromamba >/dev/null; then
  micromamba create -qy -p build/clang-tidy -c conda-forge {clang-tools,clang-22}=22.1.0 llvm-openmp
fi
export CLANG_TIDY=clang-tidy
if [[ -x build/clang-tidy/bin/clang-tidy ]]; then CLANG_TIDY=build/clang-tidy/bin/clang-tidy; fi

cmake -B build/lint -G Ninja -DMORPHVQ_UNITY=OFF >/dev/null # A compile command for every file.
failed=()
files '\.(cpp|hpp|cu|cuh)$' | xargs -r clang-format --dry-run --Werror || failed+=(clang-format)
files '\.sh$|^\.ci/run$' | xargs -r shellcheck || failed+=(shellcheck)
lint_python || failed+=(ruff/mypy)
tidy_units | xargs -r -L 1 -P "${LINT_JOBS:-$(nproc)}" bash -c 'tidy "$@"' tidy || failed+=(clang-tidy)
if ((${#failed[@]} > 0)); then
  echo "lint: findings from ${failed[*]}" >&2
  exit 1
fi
echo "lint: no findings"
