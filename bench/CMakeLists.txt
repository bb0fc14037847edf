wirelap_interface(backends)
target_link_libraries(wirelap_backends INTERFACE wirelap::core)

wirelap_library(standard standard/standard.cpp)
target_link_libraries(wirelap_standard PUBLIC wirelap::suites wirelap::backends)
set_target_properties(wirelap_standard PROPERTIES UNITY_BUILD OFF)

foreach(backend mpi ofi)
  string(TOUPPER ${backend} upper)
  if(WIRELAP_${upper})
    target_link_libraries(wirelap_backends INTERFACE wirelap::${backend})
    target_compile_definitions(wirelap_backends INTERFACE WIRELAP_HAS_${upper})
    target_sources(wirelap_standard PRIVATE standard/${backend}.cpp)
  endif()
endforeach()

wirelap_internal_headers(bench_private . core_for_bench)

file(GLOB sources CONFIGURE_DEPENDS campaign/*.cpp cli/*.cpp imb/*.cpp launch/*.cpp logs/*.cpp
  osu/*.cpp)
wirelap_library(command ${sources})
wirelap_use_internal(wirelap_command bench_private)
wirelap_cold(wirelap_command)
target_link_libraries(wirelap_command PUBLIC wirelap::core
  PRIVATE wirelap::suites $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:Boost::headers>)

wirelap_interface(asio)
target_link_libraries(wirelap_asio INTERFACE wirelap::core Boost::headers)
if(Boost_VERSION VERSION_LESS 1.78)
  # It does not know that clang has standard coroutines.
  target_compile_definitions(wirelap_asio INTERFACE
    "$<$<CXX_COMPILER_ID:Clang>:BOOST_ASIO_HAS_CO_AWAIT;BOOST_ASIO_HAS_STD_COROUTINE>")
endif()

if(WIRELAP_GBENCH AND TARGET benchmark::benchmark)
  file(GLOB sources CONFIGURE_DEPENDS gbench/*.cpp)
  wirelap_library(gbench ${sources})
  wirelap_use_internal(wirelap_gbench bench_private)
  wirelap_cold(wirelap_gbench)
  target_link_libraries(wirelap_gbench
    PUBLIC wirelap::backends wirelap::suites benchmark::benchmark PRIVATE wirelap::command)
endif()

if(WIRELAP_PROGRAMS)
  wirelap_program(wirelap main.cpp before_main.cpp)
  target_link_libraries(wirelap PRIVATE wirelap::command wirelap::standard)
  if(TARGET wirelap::gbench)
    wirelap_program(wirelap-gbench gbench_main.cpp before_main.cpp)
    target_link_libraries(wirelap-gbench PRIVATE wirelap::gbench wirelap::standard)
  endif()
endif()

if(WIRELAP_TESTS AND WIRELAP_MPI AND WIRELAP_OFI AND TARGET wirelap::gbench)
  add_subdirectory(examples)
  foreach(example new-operation asio-bridge halo own-session teams)
    wirelap_settings(example-${example})
  endforeach()

  file(GLOB sources CONFIGURE_DEPENDS overhead/*.cpp)
  wirelap_program(wirelap-overhead ${sources})
  target_link_libraries(wirelap-overhead PRIVATE wirelap::asio wirelap::command wirelap::gbench wirelap::standard)
  wirelap_use_internal(wirelap-overhead bench_private)
  foreach(known overlap drift)
    wirelap_program(wirelap-known-${known} known_${known}.cpp)
    wirelap_use_internal(wirelap-known-${known} core_for_all)
    target_link_libraries(wirelap-known-${known} PRIVATE wirelap::command wirelap::standard)
  endforeach()
endif()
