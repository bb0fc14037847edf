# Each test is a folder, and one line here. `wirelap list` shows them in this order, and a test may
# use those before it.
set(standard_tests
  latency
  flood
  overlap
  step
  replay
  chain
  model
  stress
  datatype
  bsp
  links
  congestion
  tune
)

set(rooms operations parts schedule trace ${standard_tests} all)
wirelap_rooms(${rooms})
wirelap_library(suites ${rooms})
wirelap_use_private(wirelap_suites core suites)
target_link_libraries(wirelap_suites PUBLIC wirelap::core)
if(wirelap_has_otf2)
  target_link_libraries(wirelap_suites PRIVATE wirelap_found::otf2)
  target_compile_definitions(wirelap_suites PRIVATE WIRELAP_HAS_OTF2)
else()
  get_target_property(sources wirelap_suites SOURCES)
  list(FILTER sources EXCLUDE REGEX /trace/otf2/)
  set_target_properties(wirelap_suites PROPERTIES SOURCES "${sources}")
endif()
# These loops need the vectoriser, which g++ leaves out at -O2.
wirelap_optimise(-O3 operations/payload.cpp)

# Kernels are templates, so the headers in a test's folder are public: as <wirelap/suites/tests/NAME/...>.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
set(destination ${CMAKE_INSTALL_INCLUDEDIR}/wirelap/suites)
file(MAKE_DIRECTORY ${generated}/wirelap/suites/tests)
foreach(name ${standard_tests})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${generated}/wirelap/suites/tests/${name} SYMBOLIC)
  set_property(GLOBAL APPEND PROPERTY wirelap_test_folders ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  string(APPEND test_includes "#include <wirelap/suites/tests/${name}/test.hpp>\n")
  string(APPEND test_visits "  visit(${name}_test::Entry{});\n")
endforeach()
configure_file(all/each_test.hpp.in ${generated}/wirelap/suites/each_test.hpp)
target_include_directories(wirelap_suites PUBLIC $<BUILD_INTERFACE:${generated}>)
if(WIRELAP_INSTALL)
  install(FILES ${generated}/wirelap/suites/each_test.hpp DESTINATION ${destination})
  install(DIRECTORY ${standard_tests} DESTINATION ${destination}/tests
    FILES_MATCHING PATTERN *.hpp PATTERN include EXCLUDE)
endif()
