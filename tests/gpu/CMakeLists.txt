# cuda_tests: the tests of tests/kernels on a real GPU. It loads no library but the C library, the
# driver and cuBLAS, so it can be copied to any node. It also builds alone, from nvcc and the
# headers and static library of Eigen and GoogleTest:
#
#   cmake -S tests/gpu -B build-gpu && cmake --build build-gpu && ctest --test-dir build-gpu
cmake_minimum_required(VERSION 3.22)
get_filename_component(root ../.. ABSOLUTE)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(morphvq_cuda_tests LANGUAGES CXX)
  set(CMAKE_BUILD_TYPE Release)
  set(CMAKE_CXX_STANDARD 20)
  set(MORPHVQ_CUDA ON)
  include(${root}/kernels/cuda/cuda.cmake)
  find_package(CUDAToolkit REQUIRED)
  find_package(Eigen3 3.4 REQUIRED NO_MODULE)
  find_package(GTest REQUIRED)
  enable_testing()
endif()

# Compiled once, for the CPU, the emulation and the GPU alike. Files named cpu_* are the CPU's own.
file(GLOB sources CONFIGURE_DEPENDS ../kernels/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cpu_[^/]*$")
add_library(kernel_test_cases OBJECT ${sources})
target_include_directories(kernel_test_cases PUBLIC ${root} ${root}/include ${root}/tests)
target_link_libraries(kernel_test_cases PUBLIC Eigen3::Eigen GTest::gtest GTest::gmock)

if(CUDAToolkit_FOUND)
  add_executable(cuda_tests main.cpp ../support/devices/cuda.cpp ${root}/src/base/random.cpp)
  target_link_libraries(cuda_tests PRIVATE kernel_test_cases morphvq_cuda)
  target_link_options(cuda_tests PRIVATE -static-libstdc++ -static-libgcc)
  set_target_properties(cuda_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  add_test(NAME cuda COMMAND cuda_tests)
  set_tests_properties(cuda PROPERTIES SKIP_RETURN_CODE 77)
endif()
