# Each test is a folder under tests/, and one line here. `wirelap list` shows them in this order.
set(standard_tests
  latency
  flood
  overlap
  chain
  model
  stress
  datatype
  bsp
  links
  congestion
)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
foreach(name ${standard_tests})
  file(GLOB own_sources CONFIGURE_DEPENDS tests/${name}/*.cpp)
  list(APPEND sources ${own_sources})
  string(APPEND test_includes "#include <wirelap/suites/tests/${name}/test.hpp>\n")
  string(APPEND test_visits "  visit(${name}_test::Entry{});\n")
endforeach()

wirelap_library(suites ${sources})
target_link_libraries(wirelap_suites PUBLIC wirelap::core)
wirelap_internal_headers(suites_private src core_for_all)
wirelap_use_internal(wirelap_suites suites_private)
# These loops need the vectoriser, which g++ leaves out at -O2.
set_source_files_properties(src/parts/payload.cpp PROPERTIES
  COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

# Kernels are templates, so a test's headers are public: as <wirelap/suites/tests/NAME/...>.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
configure_file(each_test.hpp.in ${generated}/wirelap/suites/each_test.hpp)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tests ${generated}/wirelap/suites/tests SYMBOLIC)
target_include_directories(wirelap_suites PUBLIC $<BUILD_INTERFACE:${generated}>)
if(WIRELAP_INSTALL)
  set(destination ${CMAKE_INSTALL_INCLUDEDIR}/wirelap/suites)
  install(FILES ${generated}/wirelap/suites/each_test.hpp DESTINATION ${destination})
  install(DIRECTORY tests DESTINATION ${destination} FILES_MATCHING PATTERN *.hpp)
endif()
