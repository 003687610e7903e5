# Writes the definitions of src/cli/build_facts.hpp, and leaves the file alone if they are the same.
#
#   cmake -DSOURCE_DIR=. "-DBUILT_WITH=GNU 12.2.0, Release" -DOUTPUT=facts.cpp -P build_facts.cmake
cmake_minimum_required(VERSION 3.22)
if(EXISTS ${SOURCE_DIR}/.git)  # An unpacked archive may lie inside another project's checkout.
  execute_process(COMMAND git describe --always --dirty=-modified --abbrev=12 --exclude=*
                  WORKING_DIRECTORY ${SOURCE_DIR} OUTPUT_VARIABLE commit
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if("${commit}" STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "src/cli/build_facts.hpp"
const char* const morphvq::built_commit = "@commit@";
const char* const morphvq::built_with = "@BUILT_WITH@";
]])
