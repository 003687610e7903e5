find_package(GTest REQUIRED)

add_test(NAME bundle COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle_test.sh ${PROJECT_BINARY_DIR})

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC morphvq_mesh GTest::gtest GTest::gmock PkgConfig::Highway)
add_library(on_cpu OBJECT support/devices/cpu.cpp)
target_link_libraries(on_cpu PRIVATE test_support)

function(add_test_on_ranks module ranks filter)
  add_test(NAME ${module}_${ranks}_ranks
           COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} --oversubscribe
                   $<TARGET_FILE:${module}_tests> --gtest_filter=${filter})
  set_tests_properties(${module}_${ranks}_ranks PROPERTIES PROCESSORS 2 ENVIRONMENT
                       "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
endfunction()

# tests/MODULE/*.cpp become the target MODULE_tests. Suites named Distributed* run on 3 ranks too.
foreach(module base parallel mesh io synth align quality maps hsn latent stats analysis study report pipeline)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${module}_tests ${sources})
  target_link_libraries(${module}_tests PRIVATE test_support on_cpu morphvq_${module} morphvq_synth)
  add_test(NAME ${module} COMMAND ${module}_tests)
  if(module MATCHES "^(parallel|io|synth|align|quality|maps|hsn|latent|stats|study)$")
    add_test_on_ranks(${module} 3 Distributed*)
  endif()
endforeach()

target_link_libraries(quality_tests PRIVATE morphvq_maps)

add_test_on_ranks(report 3 Distributed*)
add_test(NAME report_page COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/report/page_test.py
                                  $<TARGET_FILE:morphvq>)

add_subdirectory(gpu)
file(GLOB sources CONFIGURE_DEPENDS kernels/cpu_*.cpp)
add_executable(kernels_tests ${sources})
target_link_libraries(kernels_tests PRIVATE kernel_test_cases test_support on_cpu)
add_test(NAME kernels COMMAND kernels_tests)

if(CUDAToolkit_FOUND)
  set(CMAKE_UNITY_BUILD OFF)
  add_subdirectory(emulation)
endif()

# The pipeline's tests also run the program, as users do.
add_dependencies(pipeline_tests morphvq)
target_compile_definitions(pipeline_tests PRIVATE MORPHVQ_PROGRAM="$<TARGET_FILE:morphvq>"
                                                  MORPHVQ_MPIEXEC="${MPIEXEC_EXECUTABLE}")
target_compile_definitions(pipeline_tests PRIVATE
                           MORPHVQ_STORED_RUNS="${CMAKE_CURRENT_SOURCE_DIR}/pipeline/stored_runs")
set_tests_properties(pipeline PROPERTIES PROCESSORS 2)

# Debian's own Python, for which its scikit-learn is installed.
add_test(NAME statistics COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/statistics_test.py
                                 $<TARGET_FILE:morphvq> ${MPIEXEC_EXECUTABLE})
set_tests_properties(statistics PROPERTIES PROCESSORS 2)

add_test(NAME manual COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/manual_test.py $<TARGET_FILE:morphvq>)

add_test(NAME slurm COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.py)
add_test(NAME scaling COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/scaling_test.py
                              $<TARGET_FILE:morphvq>)

add_test(NAME install COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/install_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(install PROPERTIES PROCESSORS 2)
