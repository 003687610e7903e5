find_package(GTest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC morphvq_mesh GTest::gtest GTest::gmock PkgConfig::Highway)

# tests/MODULE/*.cpp become the target MODULE_tests. Suites named Distributed* run on 3 ranks too.
foreach(module kernels base parallel mesh io synth align maps hsn latent stats pipeline)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${module}_tests ${sources})
  target_link_libraries(${module}_tests PRIVATE test_support morphvq_${module} morphvq_synth)
  target_sources(${module}_tests PRIVATE support/devices/cpu.cpp)
  add_test(NAME ${module} COMMAND ${module}_tests)
  if(module MATCHES "^(parallel|synth|align|maps|hsn|latent)$")
    add_test(NAME ${module}_3_ranks COMMAND ${MPIEXEC_EXECUTABLE} -n 3 --oversubscribe
                                            $<TARGET_FILE:${module}_tests> --gtest_filter=Distributed*)
    set_tests_properties(${module}_3_ranks PROPERTIES PROCESSORS 2 ENVIRONMENT
                         "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
  endif()
endforeach()

if(CUDAToolkit_FOUND)
  add_subdirectory(emulation)
  file(GLOB sources CONFIGURE_DEPENDS kernels/*.cpp)
  list(FILTER sources EXCLUDE REGEX assignment_test)
  add_executable(emulated_kernels_tests EXCLUDE_FROM_ALL ${sources} support/devices/cuda.cpp)
  target_link_libraries(emulated_kernels_tests PRIVATE test_support emulated_cuda)
endif()
