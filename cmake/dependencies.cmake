include(CheckCXXSourceCompiles)
include(${CMAKE_CURRENT_LIST_DIR}/c_library.cmake)

# Stops with the name of what is WANTED, unless the library is there and its headers meet CONDITION.
function(wirelap_require_c_library name header condition wanted)
  if(TARGET wirelap_found::${name})
    set(CMAKE_REQUIRED_INCLUDES ${WIRELAP_${name}_INCLUDE_DIR})
    check_cxx_source_compiles("#include <${header}>\nstatic_assert(${condition}, \"\");\nint main() {}"
      wirelap_${name}_is_recent)
  endif()
  if(NOT wirelap_${name}_is_recent)
    message(FATAL_ERROR "wirelap needs ${wanted}, with its headers (found: ${WIRELAP_${name}_INCLUDE_DIR}). "
      "Load its module or add its prefix to CMAKE_PREFIX_PATH, and start from an empty build folder.")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
# Used as headers only, so that consumers need nothing of it.
find_path(WIRELAP_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
wirelap_find_c_library(hwloc hwloc.h hwloc)
wirelap_require_c_library(hwloc hwloc.h "HWLOC_API_VERSION >= 0x20100" "hwloc 2.1 or later")

if(WIRELAP_GBENCH AND NOT TARGET benchmark::benchmark)
  find_package(benchmark 1.7 QUIET)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
if(WIRELAP_MPI STREQUAL AUTO)
  find_package(MPI 3.1 QUIET COMPONENTS CXX)
  set(WIRELAP_MPI ${MPI_FOUND})
elseif(WIRELAP_MPI)
  find_package(MPI 3.1 REQUIRED COMPONENTS CXX)
endif()

if(WIRELAP_OFI)
  wirelap_find_c_library(fabric rdma/fabric.h libfabric)
endif()
if(WIRELAP_OFI STREQUAL AUTO AND NOT TARGET wirelap_found::fabric)
  set(WIRELAP_OFI OFF)
elseif(WIRELAP_OFI)
  set(WIRELAP_OFI ON)
  wirelap_require_c_library(fabric rdma/fabric.h
    "FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION) >= FI_VERSION(1, 15)" "libfabric 1.15 or later")
endif()

if(WIRELAP_PROGRAMS AND NOT WIRELAP_MPI AND NOT WIRELAP_OFI)
  message(FATAL_ERROR "The wirelap command needs an MPI or libfabric, and has neither. "
    "Load the site's module for one, or add its prefix to CMAKE_PREFIX_PATH.")
endif()
foreach(line "MPI;WIRELAP_MPI;${MPI_CXX_COMPILER}" "libfabric;WIRELAP_OFI;${WIRELAP_fabric_LIBRARY}")
  list(POP_FRONT line library option)
  if(${option})
    message(STATUS "wirelap: with ${library}: ${line}")
  else()
    message(STATUS "wirelap: WITHOUT ${library}")
  endif()
endforeach()
