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
    -fdata-sections -fno-strict-aliasing -Wno-unknown-pragmas)
file(GLOB planted_faults CONFIGURE_DEPENDS ../device/*.cu)
set_source_files_properties(${cuda_sources} ${planted_faults} PROPERTIES LANGUAGE CXX
                            COMPILE_OPTIONS "${emulated_options}")
target_link_options(emulated_cuda INTERFACE ${kernel_checks} -rdynamic LINKER:--wrap=dlopen
                    LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/shared_memory.ld)

add_executable(emulated_kernels_tests ../support/devices/cuda.cpp)
target_link_libraries(emulated_kernels_tests PRIVATE kernel_test_cases test_support emulated_cuda)
add_test(NAME emulated_kernels COMMAND emulated_kernels_tests)

file(GLOB sources CONFIGURE_DEPENDS ../device/*.cpp)
add_executable(device_tests ${sources} ${planted_faults} ../hsn/devices_test.cpp ../hsn/blobs.cpp
                            ../support/devices/cuda.cpp)
target_link_libraries(device_tests PRIVATE test_support morphvq_device morphvq_pipeline
                                           morphvq_synth emulated_cuda)
add_test(NAME device COMMAND device_tests)
add_test_on_ranks(device 2 WholeJob.DefaultPreset)
add_test_on_ranks(device 3 Distributed*)
