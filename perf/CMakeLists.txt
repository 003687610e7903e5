find_package(benchmark REQUIRED)

add_executable(mesh_benchmark mesh_benchmark.cpp)
target_link_libraries(mesh_benchmark PRIVATE test_support benchmark::benchmark)

add_executable(part_benchmark commands/part_benchmark.cpp)
target_link_libraries(part_benchmark PRIVATE morphvq_report)

file(GLOB sources CONFIGURE_DEPENDS device/*.cpp)
add_executable(device_benchmark ${sources})
target_include_directories(device_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(device_benchmark PRIVATE morphvq_align morphvq_hsn morphvq_synth morphvq_cuda)
if(CUDAToolkit_FOUND)
  target_compile_definitions(device_benchmark PRIVATE MORPHVQ_HAS_CUDA)
endif()
