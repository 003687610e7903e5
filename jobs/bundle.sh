#!/usr/bin/env bash
# Packs what has been built into one archive, for compute nodes that have no packages.
#
#   jobs/bundle.sh [ARCHIVE [BUILD]]    build/morphvq-bundle.tar.xz and build/ by default
#
# On the node, in any folder whose path has no colon:
#
#   tar -xf morphvq-bundle.tar.xz
#   morphvq-bundle/bin/mpirun -n 2 --bind-to none morphvq-bundle/bin/morphvq run scans/ -o analysis
#
# The archive holds the program, its libraries and Open MPI. After `jobs/setup.sh all` it also holds
# the GPU tests and benchmarks, which its perf/gpu.sh runs. The node supplies a C library at least as
# new as this machine's and, for a GPU, the driver and the CUDA toolkit's cuBLAS and cuSOLVER.
# Ranks talk through shared memory and TCP: fabrics such as UCX need the node's own Open MPI.
# Jobs on several nodes are untested, and need a path without spaces.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
archive=$(realpath -m "${1:-$root/build/morphvq-bundle.tar.xz}")
build=${2:-$root/build}
if [[ ! -x $build/morphvq ]]; then
  echo "There is no $build/morphvq to pack. Run jobs/setup.sh first." >&2
  exit 2
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch" "$archive.partial"' EXIT
bundle=$scratch/morphvq-bundle
mkdir -p "$bundle"/{bin,libexec,lib/{openmpi,pmix,hwloc},etc,share,perf}

mpi_path() { ompi_info --parsable --path "$1" | cut -d : -f 3-; }

add_program() {
  local name=${1##*/}
  cp -L "$1" "$bundle/libexec/$name"
  ln -s ../libexec/launch "$bundle/bin/$name"
}

add_open_mpi() {
  local pmix
  pmix=$(pkg-config --variable=libdir pmix)
  add_program "$(mpi_path bindir)/mpirun"
  add_program "$(mpi_path bindir)/orted"
  cp "$(mpi_path pkglibdir)"/mca_*.so "$bundle/lib/openmpi"
  # Fabrics load drivers of their own, and nothing here uses OpenSHMEM.
  rm -f "$bundle"/lib/openmpi/mca_{*_{ucx,ofi,openib,psm,psm2},{atomic,memheap,scoll,sshmem}_*}.so
  cp "$pmix"/pmix/*.so "$bundle/lib/pmix"
  cp -rL "$(mpi_path pkgdatadir)" "$pmix/../share/pmix" "$bundle/share"
  cp "$(mpi_path sysconfdir)"/openmpi-{mca-params.conf,default-hostfile} "$bundle/etc"
}

# All that the programs and components link to, except the C library.
add_libraries() {
  local needed
  needed=$(ldd "$bundle"/libexec/* "$bundle"/lib/*/*.so)
  if grep 'not found' <<<"$needed" >&2; then return 1; fi
  awk '$2 == "=>" && $1 !~ /^lib(c|m|mvec|dl|rt|pthread|resolv|util)\.so/ && !seen[$1]++ {print $3}' \
    <<<"$needed" | xargs cp -L -t "$bundle/lib"
}

# A program's RPATH serves every library without a path of its own. Unlike LD_LIBRARY_PATH it
# outranks a cluster's modules, and does not reach children such as ssh and srun.
relocate() {
  strip "$bundle"/libexec/*
  patchelf --remove-rpath "$bundle"/libexec/* "$bundle"/lib/*.so* "$bundle"/lib/*/*.so
  patchelf --force-rpath --set-rpath "\$ORIGIN/../lib" "$bundle"/libexec/*
}

add_program "$build/morphvq"
for program in "$build"/tests/cuda_tests "$build"/perf/device_benchmark; do
  if [[ -x $program ]]; then add_program "$program"; fi
done
add_open_mpi
add_libraries
relocate
cp "$root/jobs/bundle_launch.sh" "$bundle/libexec/launch"
cp "$root"/{LICENSE,NOTICES.md} "$bundle"
cp "$root"/perf/*.{sh,py} "$bundle/perf"

mkdir -p "$(dirname "$archive")"
tar -C "$scratch" --sort=name --owner=0 --group=0 -c morphvq-bundle |
  xz --threads=0 --x86 --lzma2=preset=4 >"$archive.partial"
mv "$archive.partial" "$archive"
echo "$archive: $(du --apparent-size -m "$archive" | cut -f 1) MiB" >&2
