#!/usr/bin/env bash
# Sets up, then runs all tests. Arguments go to ctest: `tests/run.sh -R io` runs one module's.
# If MORPHVQ_DATA names a folder of real scans, the tests that need those run too.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

jobs/install.sh jobs/test-packages.txt
jobs/setup.sh all
ctest --test-dir build --parallel 2 --output-on-failure --no-tests=error --timeout 900 "$@"
