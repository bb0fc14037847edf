file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
wirelap_library(suites ${sources})
target_link_libraries(wirelap_suites PUBLIC wirelap::core)
# These loops need the vectoriser, which g++ leaves out at -O2.
set_source_files_properties(src/add.cpp src/payload.cpp PROPERTIES
  COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
