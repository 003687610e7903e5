#!/usr/bin/env bash
# Installs the packages that are missing and builds build/morphvq.
#
#   jobs/setup.sh [TARGET...]    other targets instead: `all` adds the tests and benchmarks
#
# MORPHVQ_WERROR=ON makes warnings errors. CMAKE_BUILD_PARALLEL_LEVEL limits the compilers at work.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

jobs/install.sh jobs/packages.txt

# After the first time, the build itself notices when it has to configure again.
if [[ ! -f build/compile_commands.json || -n ${MORPHVQ_WERROR:-} ]]; then
  CMAKE_GENERATOR=Ninja cmake -B build ${MORPHVQ_WERROR:+"-DMORPHVQ_WERROR=$MORPHVQ_WERROR"}
fi
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-morphvq}"
