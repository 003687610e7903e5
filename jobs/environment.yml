# All that the build needs, from conda-forge and without root: see docs/installing.md.
name: morphvq
channels: [conda-forge]
dependencies:
  - binutils
  - c-compiler
  - cli11
  - cmake
  - cxx-compiler
  - eigen 3.4.*
  - fmt
  - hdf5
  - libhwy
  - liblapacke
  - libutf8proc
  - ninja
  - nlohmann_json
  - openblas
  - openmpi
  - openssl
  - petsc * *real*
  - pkg-config
  - pugixml
  - slepc * *real*
  - three.js 122.*
  - tomlplusplus
  - xxhash
  - zlib
