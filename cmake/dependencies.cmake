# Finds the libraries, and names all that are missing at once. docs/installing.md lists them.
find_package(PkgConfig REQUIRED)

# A site's modules announce PETSc and SLEPc by these variables, and OpenBLAS by one of its own.
foreach(prefix "$ENV{SLEPC_DIR}/$ENV{PETSC_ARCH}" "$ENV{SLEPC_DIR}" "$ENV{PETSC_DIR}/$ENV{PETSC_ARCH}"
               "$ENV{PETSC_DIR}" "$ENV{OPENBLAS_ROOT}" "$ENV{CONDA_PREFIX}")
  if(prefix MATCHES "[^/]")
    list(APPEND CMAKE_PREFIX_PATH ${prefix})
  endif()
endforeach()

set(missing "")
macro(need found what debian conda)
  if(NOT ${found})
    string(APPEND missing "  ${what} (Debian: ${debian}; conda-forge: ${conda})\n")
  endif()
endmacro()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
need(MPI_CXX_FOUND "MPI, with mpicxx on the PATH" libopenmpi-dev openmpi)
find_package(OpenMP COMPONENTS CXX)
need(OpenMP_CXX_FOUND "A compiler with OpenMP" g++ cxx-compiler)
find_package(HDF5 COMPONENTS C)
need(HDF5_FOUND "HDF5, or HDF5_ROOT" libhdf5-dev hdf5)
pkg_search_module(Petsc IMPORTED_TARGET PETSc petsc)
need(Petsc_FOUND "PETSc for real numbers, or PETSC_DIR" libpetsc-real-dev petsc)
pkg_search_module(Slepc IMPORTED_TARGET SLEPc slepc)
need(Slepc_FOUND "SLEPc, or SLEPC_DIR" libslepc-real-dev slepc)

pkg_check_modules(Lapack IMPORTED_TARGET openblas)
need(Lapack_FOUND "OpenBLAS" libopenblas-dev openblas)
if(Lapack_FOUND)
  # OpenBLAS as its makers build it includes LAPACKE, but Debian ships that apart.
  include(CheckLibraryExists)
  check_library_exists("${Lapack_LINK_LIBRARIES}" LAPACKE_dsyevd "" OPENBLAS_HAS_LAPACKE)
  if(NOT OPENBLAS_HAS_LAPACKE)
    pkg_check_modules(Lapacke IMPORTED_TARGET lapacke)
    need(Lapacke_FOUND "LAPACKE" liblapacke-dev liblapacke)
  endif()
endif()

find_package(CLI11 2.1 QUIET)
need(CLI11_FOUND "CLI11 2.1 or later" libcli11-dev cli11)
find_package(Eigen3 3.4 QUIET NO_MODULE)
need(Eigen3_FOUND "Eigen 3.4" libeigen3-dev eigen)
find_package(fmt 9 QUIET)
need(fmt_FOUND "fmt 9 or later" libfmt-dev fmt)
pkg_check_modules(Highway IMPORTED_TARGET libhwy)
need(Highway_FOUND "Highway" libhwy-dev libhwy)
find_package(nlohmann_json 3.9 QUIET)
need(nlohmann_json_FOUND "nlohmann/json 3.9 or later" nlohmann-json3-dev nlohmann_json)
find_package(OpenSSL QUIET COMPONENTS Crypto)
need(OpenSSL_FOUND "OpenSSL" libssl-dev openssl)
find_package(pugixml QUIET)
need(pugixml_FOUND "pugixml" libpugixml-dev pugixml)
find_package(tomlplusplus QUIET)
need(tomlplusplus_FOUND "toml++" libtomlplusplus-dev tomlplusplus)
pkg_check_modules(Utf8proc IMPORTED_TARGET libutf8proc)
need(Utf8proc_FOUND "utf8proc" libutf8proc-dev libutf8proc)
pkg_check_modules(XxHash IMPORTED_TARGET libxxhash)
need(XxHash_FOUND "xxHash" libxxhash-dev xxhash)
find_package(ZLIB QUIET)
need(ZLIB_FOUND "zlib" zlib1g-dev zlib)
# The C library has iconv, but where GNU's is installed too, as by conda, its header comes first.
find_library(ICONV_LIBRARY iconv)

find_file(MORPHVQ_THREE_JS three.min.js PATH_SUFFIXES share/javascript/three share/threejs/build
          DOC "three.min.js of r111 to r122, which the report embeds")
need(MORPHVQ_THREE_JS "three.js r111 to r122, or -DMORPHVQ_THREE_JS=FILE" libjs-three three.js)

if(missing)
  message(FATAL_ERROR "These are missing:\n${missing}"
          "On Debian, jobs/setup.sh installs them. Elsewhere, load their modules, name their "
          "folders in CMAKE_PREFIX_PATH, or use jobs/environment.yml: see docs/installing.md.")
endif()

target_link_libraries(PkgConfig::Slepc INTERFACE PkgConfig::Petsc)
target_link_libraries(PkgConfig::Lapack INTERFACE $<TARGET_NAME_IF_EXISTS:PkgConfig::Lapacke>)
if(HDF5_IS_PARALLEL)  # Its header includes mpi.h.
  target_link_libraries(HDF5::HDF5 INTERFACE MPI::MPI_CXX)
endif()
if(fmt_VERSION VERSION_GREATER_EQUAL 11)  # It has moved `format` and `join` out of fmt 9's headers.
  target_compile_options(fmt::fmt INTERFACE "SHELL:-include fmt/format.h" "SHELL:-include fmt/ranges.h")
endif()
