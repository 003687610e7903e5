# A project of its own, which jobs/fuzz.sh builds with clang: the parsers and repair, without MPI,
# HDF5 or the solvers, under the address and undefined-behaviour sanitizers.
cmake_minimum_required(VERSION 3.22)
project(morphvq_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only ${sanitizers})
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})

get_filename_component(root ../.. ABSOLUTE)
file(GLOB io_sources CONFIGURE_DEPENDS ${root}/src/io/*.cpp)
list(FILTER io_sources EXCLUDE REGEX "/(store|dataset|joint_|piecewise_|landmark_writers)[a-z_]*\\.cpp$")
set(mesh_sources connectivity enclosure geometry holes patch repair rims seams stitching)
list(TRANSFORM mesh_sources REPLACE ".+" "${root}/src/mesh/\\0.cpp")
# One unit a folder, since most of the time goes into the libraries' headers.
add_library(fuzzed STATIC ${io_sources} ${mesh_sources})
set_target_properties(fuzzed PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${io_sources} PROPERTIES UNITY_GROUP io)
set_source_files_properties(${mesh_sources} PROPERTIES UNITY_GROUP mesh)
target_include_directories(fuzzed PUBLIC ${root} ${root}/include ${root}/tests)
target_link_libraries(fuzzed PUBLIC Eigen3::Eigen fmt::fmt pugixml::pugixml ZLIB::ZLIB
                                    ${UTF8PROC_LIBRARY})

file(GLOB targets CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzzed)
endforeach()
