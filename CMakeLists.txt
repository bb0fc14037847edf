cmake_minimum_required(VERSION 3.22)
project(wirelap VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Communication benchmarks for MPI and libfabric")

option(WIRELAP_MPI "Build the MPI back end" ON)
option(WIRELAP_OFI "Build the libfabric back end" ON)
option(WIRELAP_PROGRAMS "Build the wirelap programs" ${PROJECT_IS_TOP_LEVEL})
option(WIRELAP_TESTS "Build the tests (needs Catch2)" OFF)
option(WIRELAP_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(core)
if(WIRELAP_MPI)
  add_subdirectory(backends/mpi)
endif()
if(WIRELAP_OFI)
  add_subdirectory(backends/ofi)
endif()
add_subdirectory(suites)
add_subdirectory(bench)

if(WIRELAP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
