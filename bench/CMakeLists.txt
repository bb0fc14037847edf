wirelap_rooms(standard files verdicts reports launch command embed examples figures)

# The back ends of this build, and the standard tests compiled for each in a source file of its own.
wirelap_interface(backends standard)
target_link_libraries(wirelap_backends INTERFACE wirelap::core)
wirelap_library(standard standard)
target_link_libraries(wirelap_standard PUBLIC wirelap::suites wirelap::backends)
set_target_properties(wirelap_standard PROPERTIES UNITY_BUILD OFF)
get_property(backends GLOBAL PROPERTY wirelap_backends)
foreach(name ${backends})
  string(TOUPPER ${name} upper)
  target_link_libraries(wirelap_backends INTERFACE wirelap::${name})
  target_compile_definitions(wirelap_backends INTERFACE WIRELAP_HAS_${upper})
  string(APPEND backend_includes "#include <wirelap/${name}/backend.hpp>\n#include <wirelap/${name}/transport.hpp>\n")
  string(APPEND transport_visits "  visit.template operator()<${name}::Transport>();\n")
  string(APPEND backend_additions "  ${name}::add_backend(registry);\n")
  configure_file(standard/suites_on.cpp.in suites_on_${name}.cpp)
  target_sources(wirelap_standard PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/suites_on_${name}.cpp)
endforeach()
configure_file(standard/each_backend.hpp.in include/wirelap/each_backend.hpp)
wirelap_headers(wirelap_backends ${CMAKE_CURRENT_BINARY_DIR}/include)

# These rooms are a library apart from the command, so that tests can link them without it.
wirelap_library(reports files verdicts reports)
wirelap_use_private(wirelap_reports core suites bench)
wirelap_cold(wirelap_reports)
# Most of the time of a large report goes into these files.
wirelap_optimise(-O2 files/read.cpp files/json_input.cpp)
target_include_directories(wirelap_reports SYSTEM PRIVATE ${WIRELAP_TOML_INCLUDE_DIR})
target_link_libraries(wirelap_reports PUBLIC wirelap::suites
  PRIVATE simdjson::simdjson $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

wirelap_library(command launch command)
wirelap_use_private(wirelap_command core bench)
wirelap_cold(wirelap_command)
target_link_libraries(wirelap_command PUBLIC wirelap::core
  PRIVATE wirelap::reports $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:Boost::headers>)

wirelap_interface(asio embed)
target_link_libraries(wirelap_asio INTERFACE wirelap::core Boost::headers)
if(Boost_VERSION VERSION_LESS 1.78)
  # This Boost does not know that clang has standard coroutines.
  target_compile_definitions(wirelap_asio INTERFACE
    "$<$<CXX_COMPILER_ID:Clang>:BOOST_ASIO_HAS_CO_AWAIT;BOOST_ASIO_HAS_STD_COROUTINE>")
endif()

if(WIRELAP_GBENCH AND TARGET benchmark::benchmark)
  wirelap_library(gbench embed)
  wirelap_use_private(wirelap_gbench core bench)
  wirelap_cold(wirelap_gbench)
  target_link_libraries(wirelap_gbench
    PUBLIC wirelap::backends wirelap::suites benchmark::benchmark PRIVATE wirelap::command)
endif()

if(WIRELAP_PROGRAMS)
  wirelap_program(wirelap command/main.cpp launch/before_main.cpp)
  target_link_libraries(wirelap PRIVATE wirelap::command wirelap::standard)
  if(TARGET wirelap::gbench)
    wirelap_program(wirelap-gbench embed/main.cpp launch/before_main.cpp)
    target_link_libraries(wirelap-gbench PRIVATE wirelap::gbench wirelap::standard)
  endif()
endif()

if(WIRELAP_TESTS AND TARGET wirelap::mpi AND TARGET wirelap::ofi AND TARGET wirelap::gbench)
  add_subdirectory(examples)
  foreach(example new-operation own-test asio-bridge halo own-session teams)
    wirelap_settings(example-${example})
  endforeach()

  file(GLOB sources CONFIGURE_DEPENDS figures/overhead/*.cpp)
  wirelap_leave_out_missing_backends(sources "/NAME_loops")
  wirelap_program(wirelap-overhead ${sources})
  target_link_libraries(wirelap-overhead PRIVATE wirelap::asio wirelap::command wirelap::gbench wirelap::standard)
  wirelap_use_private(wirelap-overhead core bench)
  foreach(known overlap drift)
    wirelap_program(wirelap-known-${known} figures/known_${known}.cpp)
    wirelap_use_private(wirelap-known-${known} core)
    target_link_libraries(wirelap-known-${known} PRIVATE wirelap::command wirelap::standard)
  endforeach()
endif()
