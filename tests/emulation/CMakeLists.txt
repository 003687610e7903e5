# The CUDA back end's own sources, compiled as C++ against an emulated GPU. The toolkit's headers
# are the real ones, so the fakes of its functions have the right signatures.
file(GLOB emulation_sources CONFIGURE_DEPENDS *.cpp)
add_library(emulated_cuda OBJECT ${cuda_sources} ${emulation_sources})
target_include_directories(emulated_cuda PUBLIC ..)
target_include_directories(emulated_cuda SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(emulated_cuda PUBLIC morphvq_kernels ${CMAKE_DL_LIBS} PRIVATE PkgConfig::Lapack)

# Misaligned vectors and indices beyond an array's bounds stop the test.
set(kernel_checks -fsanitize=alignment,bounds -fno-sanitize-recover=all)
set(emulated_options -include ${CMAKE_CURRENT_SOURCE_DIR}/language.hpp ${kernel_checks}
    -fdata-sections -fno-strict-aliasing -Wno-unknown-pragmas CACHE INTERNAL "")
set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX
                            COMPILE_OPTIONS "${emulated_options}")
target_link_options(emulated_cuda INTERFACE ${kernel_checks} -rdynamic LINKER:--wrap=dlopen
                    LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/shared_memory.ld)
