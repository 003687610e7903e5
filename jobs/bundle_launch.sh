#!/bin/sh
# Each name in a bundle's bin/ links to this script, which starts the program of that name with
# Open MPI, PMIx and hwloc pointed into the bundle. See jobs/bundle.sh.
script=$(readlink -f "$0")
root=${script%/libexec/launch}

export OPAL_PREFIX="$root" OPAL_PKGLIBDIR="$root/lib/openmpi" OPAL_SYSCONFDIR="$root/etc"
export OPAL_PKGDATADIR="$root/share/openmpi"
export PMIX_PREFIX="$root" PMIX_PKGLIBDIR="$root/lib/pmix" PMIX_SYSCONFDIR="$root/etc"
export PMIX_PKGDATADIR="$root/share/pmix"
export OMPI_MCA_mca_base_component_path="$OPAL_PKGLIBDIR"
export PMIX_MCA_mca_base_component_path="$PMIX_PKGLIBDIR"
# This folder is empty: hwloc finds cores and memory without plugins.
export HWLOC_PLUGINS_PATH="$root/lib/hwloc"
export OMPI_MCA_orte_launch_agent="${OMPI_MCA_orte_launch_agent:-$root/bin/orted}"
# mpirun would insist on ssh even for a job on one node.
command -v ssh >/dev/null || export OMPI_MCA_plm="${OMPI_MCA_plm:-^rsh}"
exec "$root/libexec/${0##*/}" "$@"
