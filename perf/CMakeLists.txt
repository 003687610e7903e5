find_package(benchmark REQUIRED)

# perf/MODULE_benchmark.cpp becomes the target MODULE_benchmark.
file(GLOB benchmarks CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_benchmark.cpp)
foreach(source ${benchmarks})
  string(REPLACE "_benchmark.cpp" "" module ${source})
  add_executable(${module}_benchmark ${source})
  target_link_libraries(${module}_benchmark PRIVATE morphvq_${module} test_support
                                                    benchmark::benchmark)
endforeach()
