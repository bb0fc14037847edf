# include/            Public, and installed.
# released/           Adapters that keep the first release's interface working.
# internal/for_all/   Helpers for wirelap's own back ends, suites and programs.
# internal/for_bench/ What only the programs in bench/ may use.
# src/                Private.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp released/*.cpp)
wirelap_library(core ${sources})
wirelap_headers(wirelap_core released/include)
wirelap_internal_headers(core_for_all internal/for_all)
wirelap_internal_headers(core_for_bench internal/for_bench core_for_all)
wirelap_internal_headers(core_private src core_for_bench)
wirelap_use_internal(wirelap_core core_private)
target_include_directories(wirelap_core PRIVATE released)
wirelap_cold(wirelap_core)
set_source_files_properties(src/coro/frame_pool.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
# These loops need the vectoriser, which g++ leaves out at -O2.
set_source_files_properties(src/portable/combine.cpp PROPERTIES
  COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
# Most of the time of a large report goes into these.
set_source_files_properties(src/results/read.cpp src/results/outline.cpp src/results/json_node.cpp
  src/results/row.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
target_link_libraries(wirelap_core
  PUBLIC Threads::Threads
  PRIVATE wirelap_found::hwloc ${CMAKE_DL_LIBS}
    $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

set(version_header ${CMAKE_CURRENT_BINARY_DIR}/wirelap_version.hpp)
add_custom_target(wirelap_version
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${version_header}
    -DVERSION=${PROJECT_VERSION} -DBUILD_TYPE=$<CONFIG>
    "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    -P ${PROJECT_SOURCE_DIR}/cmake/version.cmake
  BYPRODUCTS ${version_header} VERBATIM)
add_dependencies(wirelap_core wirelap_version)
target_include_directories(wirelap_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(wirelap_core SYSTEM PRIVATE ${WIRELAP_TOML_INCLUDE_DIR})
