# The library morphvq_cuda: the CUDA back end or, without nvcc, one that finds no GPU.
get_filename_component(source_root ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT MORPHVQ_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "Building without the CUDA back end")
  add_library(morphvq_cuda STATIC ${CMAKE_CURRENT_LIST_DIR}/absent.cpp)
  target_include_directories(morphvq_cuda PUBLIC ${source_root})
  return()
endif()

# Machine code for the A100's and the H100's families, and PTX for later ones.
set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "CUDA architectures")
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
set(CMAKE_CUDA_STANDARD 20)
# CMake itself knows this flag only from 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_FLAGS_RELEASE "-O2 -DNDEBUG")
# Only the static runtime is linked, and only to what uses it, so that programs start anywhere.
set(CMAKE_CUDA_RUNTIME_LIBRARY None)

file(GLOB cuda_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cu)
add_library(morphvq_cuda STATIC ${cuda_sources})
target_compile_options(morphvq_cuda PRIVATE --expt-relaxed-constexpr -lineinfo
                       -Xcompiler=-Wall,-Wextra $<$<BOOL:${MORPHVQ_WERROR}>:-Werror=all-warnings>)
target_link_libraries(morphvq_cuda PUBLIC CUDA::cudart_static ${CMAKE_DL_LIBS})
target_include_directories(morphvq_cuda PUBLIC ${source_root})
# The linter reads these sources through the commands of their emulated build.
set_target_properties(morphvq_cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
