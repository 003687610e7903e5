cmake_minimum_required(VERSION 3.22)
project(morphvq VERSION 0.1.0 LANGUAGES C CXX)

option(MORPHVQ_WERROR "Treat compiler warnings as errors" OFF)
option(MORPHVQ_CUDA "Build the CUDA back end, if nvcc is found" ON)
option(MORPHVQ_UNITY "Compile each folder in a few units, which reads the libraries' headers less often" ON)
option(MORPHVQ_TESTS "Build the tests and benchmarks" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# No -march: login and compute nodes differ, so the kernels choose instructions at run time.
set(host_options -Wall -Wextra -Wshadow -fno-math-errno $<$<BOOL:${MORPHVQ_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_options}>")

include(cmake/dependencies.cmake)

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.cpp kernels/cpu/*.cpp)
add_library(morphvq_kernels STATIC ${kernel_sources})
target_include_directories(morphvq_kernels PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(morphvq_kernels PRIVATE -O3)
# AVX-512, AVX2, SSE4 and plain code, or NEON: the register tiles need vectors of a known length.
set(unused_targets "HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128")
if(Highway_VERSION VERSION_GREATER 1.0.3)  # Its lower bits are further kinds of AVX-512.
  string(APPEND unused_targets "|(HWY_AVX3-1)")
endif()
target_compile_definitions(morphvq_kernels PUBLIC "HWY_DISABLED_TARGETS=(${unused_targets})")
target_link_libraries(morphvq_kernels PUBLIC OpenMP::OpenMP_CXX
                      PRIVATE PkgConfig::Highway PkgConfig::Lapack)
include(kernels/cuda/cuda.cmake)

# Not the kernels, whose Highway sources include themselves.
set(CMAKE_UNITY_BUILD ${MORPHVQ_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14)

# One library for each folder of src/. USES names the folders that it may include.
function(add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "USES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  list(TRANSFORM module_USES PREPEND morphvq_)
  add_library(morphvq_${name} STATIC ${sources})
  target_link_libraries(morphvq_${name} PUBLIC ${module_USES} PRIVATE ${module_LIBRARIES})
endfunction()

add_module(base USES kernels LIBRARIES PkgConfig::Lapack)
target_include_directories(morphvq_base PUBLIC include)
target_link_libraries(morphvq_base PUBLIC Eigen3::Eigen fmt::fmt)
target_compile_definitions(morphvq_base PUBLIC EIGEN_DONT_PARALLELIZE
                                               MORPHVQ_VERSION="${PROJECT_VERSION}")

add_module(parallel USES base LIBRARIES MPI::MPI_CXX)

add_module(mesh USES parallel LIBRARIES PkgConfig::Slepc MPI::MPI_CXX)

add_module(io USES mesh LIBRARIES HDF5::HDF5 pugixml::pugixml ZLIB::ZLIB PkgConfig::Utf8proc
                                 PkgConfig::XxHash $<$<BOOL:${ICONV_LIBRARY}>:${ICONV_LIBRARY}>)

add_module(synth USES io)

add_module(align USES mesh)

add_module(quality USES align)

add_module(maps USES mesh)

add_module(hsn USES maps)

add_module(latent USES maps)

add_module(stats USES parallel LIBRARIES PkgConfig::Lapack)

# Programs that use it link morphvq_cuda too, and its tests the emulation instead.
add_module(device USES parallel)

add_module(analysis USES io latent stats)

add_module(study USES analysis)

add_module(report USES study LIBRARIES tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json
                                      OpenSSL::Crypto ZLIB::ZLIB)
include(src/report/report.cmake)

add_module(pipeline USES report quality hsn
           LIBRARIES tomlplusplus::tomlplusplus PkgConfig::XxHash)

if(MORPHVQ_UNITY)  # GCC takes an included source for a header.
  foreach(module mesh pipeline)
    target_compile_options(morphvq_${module} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endforeach()
endif()

set(build_facts ${PROJECT_BINARY_DIR}/build_facts.cpp)
add_custom_target(build_facts BYPRODUCTS ${build_facts} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_facts}
          "-DBUILT_WITH=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, $<CONFIG>"
          -P ${PROJECT_SOURCE_DIR}/cmake/build_facts.cmake
  COMMENT "Noting the commit")
set_source_files_properties(${build_facts} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(morphvq ${cli_sources} ${build_facts})
target_link_libraries(morphvq PRIVATE morphvq_pipeline morphvq_synth morphvq_device morphvq_cuda
                                      CLI11::CLI11)
include(cmake/install.cmake)

if(MORPHVQ_TESTS)
  enable_testing()
  add_subdirectory(tests)
  set(CMAKE_UNITY_BUILD OFF)
  add_subdirectory(perf)
endif()
