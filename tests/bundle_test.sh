#!/usr/bin/env bash
# Packs a build, unpacks it elsewhere and analyses a few bones with it on two ranks.
#
#   tests/bundle_test.sh BUILD
#
# The loader's trace must show nothing from outside the bundle but the C library. Where namespaces
# are permitted, the job also runs under a root folder that holds only that library and a shell.
set -euo pipefail

build=${1:?usage: tests/bundle_test.sh BUILD}
most_bytes=$((45 * 1024 * 1024))
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
node=$scratch/node
folder="$node/my bones"

fail() {
  echo "bundle test: $1" >&2
  exit 1
}

# Runs a command of the bundle's, with paths under $seen, and with none of this environment.
on_node() {
  "${enter[@]}" /usr/bin/env -i HOME="$seen" PATH=/usr/bin OMPI_ALLOW_RUN_AS_ROOT=1 \
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 LD_DEBUG=files LD_DEBUG_OUTPUT="$seen/trace/process" "$@"
}

"$(dirname "$0")/../jobs/bundle.sh" "$scratch/bundle.tar.xz" "$build"
bytes=$(stat -c %s "$scratch/bundle.tar.xz")
((bytes < most_bytes)) || fail "the archive has $bytes bytes, and the limit is $most_bytes"
mkdir -p "$folder/trace" "$node"/{dev,proc,sys,tmp}
tar -C "$folder" -xf "$scratch/bundle.tar.xz"

# The mounts end with each command, so the clean-up never meets them.
# shellcheck disable=SC2016 # The inner shell expands these.
enter=(unshare --map-root-user --mount sh -ec
  'for part in dev proc sys; do mount --rbind /$part "$0/$part"; done; exec chroot "$0" "$@"' "$node")
seen=${folder#"$node"}
tools=(/bin/sh /usr/bin/{env,readlink})
mapfile -t c_library < <(ldd "${tools[@]}" | grep -oP '\s\K/\S+' | sort -u)
cp -L --parents "${tools[@]}" "${c_library[@]}" \
  "$(dirname "${c_library[0]}")"/lib{m.so.6,resolv.so.2,dl.so.2,pthread.so.0,rt.so.1} "$node"
if "${enter[@]}" /bin/sh -c :; then
  echo "The system's files are hidden."
else
  echo "Namespaces are not permitted here, so the loader's trace is the only evidence."
  enter=()
  seen=$folder
fi

bin=$seen/morphvq-bundle/bin
cat >"$folder/small.toml" <<TOML
vertices = 600
eigenpairs = 40
learn = false
registration = { levels = 4 }
zoomout = { last_size = 32 }
TOML
on_node "$bin/morphvq" synth -n 4 --vertices 600 -o "$seen/bones"
on_node "$bin/mpirun" -n 2 --oversubscribe "$bin/morphvq" run "$seen/bones/meshes" -o "$seen/run" \
  --config "$seen/small.toml" --device cpu --threads 1 2>&1 | tee "$scratch/log"
grep -q '2 × 1 (ranks' "$scratch/log" || fail "the two ranks did not form one job"
[[ $(grep -c ^bone_ "$folder/run/scores/combined.csv") == 4 ]] || fail "scores are missing"

loaded=$(sed -n 's/.*calling init: //p' "$folder"/trace/* | sort -u)
grep -q "^$seen/.*/mca_pml_ob1.so" <<<"$loaded" || fail "the trace lacks the bundle's Open MPI"
if grep -vF "$seen/morphvq-bundle/" <<<"$loaded" |
  grep -vE '/(ld-linux[^/]*|lib(c|m|dl|rt|pthread|resolv|nss_\w+))\.so\.[0-9]+$'; then
  fail "those libraries came from outside the bundle"
fi
