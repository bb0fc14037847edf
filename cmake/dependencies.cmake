include(CheckCXXSourceCompiles)
include(${CMAKE_CURRENT_LIST_DIR}/c_library.cmake)

# Sets wirelap_NAME_is_recent if the library is there and its headers meet CONDITION.
function(wirelap_check_c_library name header condition)
  if(TARGET wirelap_found::${name})
    set(CMAKE_REQUIRED_INCLUDES ${WIRELAP_${name}_INCLUDE_DIR})
    check_cxx_source_compiles("#include <${header}>\nstatic_assert(${condition}, \"\");\nint main() {}"
      wirelap_${name}_is_recent)
  endif()
endfunction()

# Stops with the name of what is WANTED, unless that check passes.
function(wirelap_require_c_library name header condition wanted)
  wirelap_check_c_library(${name} ${header} "${condition}")
  if(NOT wirelap_${name}_is_recent)
    message(FATAL_ERROR "wirelap needs ${wanted}, with its headers (found: ${WIRELAP_${name}_INCLUDE_DIR}). "
      "Load its module or add its prefix to CMAKE_PREFIX_PATH, and start from an empty build folder.")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
# simdjson accepts a request only for its own minor version, so none is named.
find_package(simdjson REQUIRED)
find_package(CLI11 2.1 REQUIRED)
# toml++ is used as headers only, so that consumers need nothing of it.
find_path(WIRELAP_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
wirelap_find_c_library(hwloc hwloc.h hwloc)
wirelap_require_c_library(hwloc hwloc.h "HWLOC_API_VERSION >= 0x20100" "hwloc 2.1 or later")

if(WIRELAP_GBENCH AND NOT TARGET benchmark::benchmark)
  find_package(benchmark 1.7 QUIET)
endif()

if(WIRELAP_TRACES)
  wirelap_find_c_library(otf2 otf2/otf2.h otf2)
  wirelap_check_c_library(otf2 otf2/otf2.h "OTF2_VERSION_MAJOR >= 3")
endif()
set(wirelap_has_otf2 OFF)
if(WIRELAP_TRACES AND wirelap_otf2_is_recent)
  set(wirelap_has_otf2 ON)
  message(STATUS "wirelap: with OTF2: ${WIRELAP_otf2_LIBRARY}")
else()
  message(STATUS "wirelap: WITHOUT OTF2 3, and so without `record` and `replay`")
endif()
