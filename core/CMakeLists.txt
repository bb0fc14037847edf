set(rooms base results job transport coro plan measure)
wirelap_rooms(${rooms})
wirelap_library(core ${rooms})
wirelap_use_private(wirelap_core core)
wirelap_cold(wirelap_core)
# The first is on the hot path, and a large report spends much of its time in the second.
wirelap_optimise(-O2 coro/frame_pool.cpp results/row.cpp)
# These loops need the vectoriser, which g++ leaves out at -O2.
wirelap_optimise(-O3 coro/portable_combine.cpp)
target_link_libraries(wirelap_core
  PUBLIC Threads::Threads
  PRIVATE wirelap_found::hwloc ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:Boost::headers>)

set(version_header ${CMAKE_CURRENT_BINARY_DIR}/wirelap_version.hpp)
add_custom_target(wirelap_version
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${version_header}
    -DVERSION=${PROJECT_VERSION} -DBUILD_TYPE=$<CONFIG>
    "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    -P ${PROJECT_SOURCE_DIR}/cmake/version.cmake
  BYPRODUCTS ${version_header} VERBATIM)
add_dependencies(wirelap_core wirelap_version)
target_include_directories(wirelap_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
