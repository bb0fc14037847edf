# The recorder: a library that `wirelap record` loads into a program. It links nothing of wirelap's.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX QUIET)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wirelap_recorder MODULE ${sources})
wirelap_settings(wirelap_recorder)
wirelap_use_private(wirelap_recorder core core/base/include suites bench)
target_link_libraries(wirelap_recorder PRIVATE MPI::MPI_CXX wirelap_found::otf2 Boost::headers ${CMAKE_DL_LIBS})
target_link_options(wirelap_recorder PRIVATE LINKER:--as-needed LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# `wirelap record` looks for it here, from the folder of its own program.
set_target_properties(wirelap_recorder PROPERTIES
  OUTPUT_NAME wirelap-record
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wirelap
  CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH_USE_LINK_PATH ON)
if(WIRELAP_INSTALL)
  cmake_path(GET CMAKE_INSTALL_BINDIR PARENT_PATH beside_programs)
  cmake_path(APPEND beside_programs lib wirelap OUTPUT_VARIABLE destination)
  install(TARGETS wirelap_recorder DESTINATION ${destination})
endif()
