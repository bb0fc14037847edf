find_package(Catch2 REQUIRED)
if(NOT wirelap_has_otf2)
  message(FATAL_ERROR "The tests need OTF2 3, with its headers")
endif()

# Test code compiles faster with little optimisation, and none of it is timed.
function(wirelap_test_settings target)
  wirelap_settings(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  wirelap_use_private(${target} core bench)
  if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
    target_compile_options(${target} PRIVATE -Og)
  endif()
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

function(wirelap_test_program name)
  add_executable(${name} ${ARGN})
  wirelap_test_settings(${name})
endfunction()

# A CTest test that runs the cases of PROGRAM that FILTER selects. Unless it says that it needs only
# one processor, it runs alone. With NEEDS, a list for support/needs.sh, it shows as skipped on a
# machine that lacks one of them. A case never skips itself. Other arguments are the test's properties.
function(wirelap_test name program filter)
  cmake_parse_arguments(PARSE_ARGV 3 test "" NEEDS "")
  set(guard)
  if(test_NEEDS)
    set(guard ${CMAKE_CURRENT_SOURCE_DIR}/support/needs.sh $<TARGET_FILE:wirelap> ${test_NEEDS})
    list(APPEND test_UNPARSED_ARGUMENTS SKIP_RETURN_CODE 77)
  endif()
  # Newer Catch2 shuffles the cases, each rank in its own way. Slow cases are named, so that a timeout
  # shows how far it came.
  add_test(NAME ${name} COMMAND ${guard} $<TARGET_FILE:${program}> ${filter} --order decl --min-duration 10)
  # Catch2 2 passes when a filter selects nothing.
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 PROCESSORS 2
    FAIL_REGULAR_EXPRESSION "No test cases matched" ${test_UNPARSED_ARGUMENTS})
endfunction()

# Adds a `wirelap_test` that runs as a real job, once for each rank count after FILTER.
function(wirelap_rank_test name program filter)
  foreach(ranks ${ARGN})
    wirelap_test(${name}.${ranks}-ranks ${program} ${filter} ENVIRONMENT WIRELAP_TEST_RANKS=${ranks})
  endforeach()
endfunction()

add_library(catch_support STATIC support/catch.cpp)
wirelap_test_settings(catch_support)
target_link_libraries(catch_support PUBLIC Catch2::Catch2)

add_library(test_support STATIC support/measure.cpp)
wirelap_test_settings(test_support)
target_link_libraries(test_support PUBLIC catch_support wirelap::reports)

# The folders here mirror the project's. These need no other process, and their ranks are simulated.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*_test.cpp suites/*_test.cpp bench/files/*_test.cpp
  bench/verdicts/*_test.cpp bench/reports/*_test.cpp)
list(FILTER sources EXCLUDE REGEX "unoptimised|/logs/commands_test")
add_library(simulator OBJECT support/fibers.cpp support/fabric.cpp support/sim.cpp support/scale.cpp
  support/other_tool.cpp)
wirelap_test_settings(simulator)
target_link_libraries(simulator PUBLIC test_support wirelap_found::otf2)
wirelap_test_program(simulated-tests ${sources} cmake/vocabulary_test.cpp support/main.cpp)
target_link_libraries(simulated-tests PRIVATE simulator Boost::headers nlohmann_json::nlohmann_json)
# `./dev bench scale` builds and runs this.
wirelap_test_program(scale-figures EXCLUDE_FROM_ALL support/scale_figures.cpp)
target_link_libraries(scale-figures PRIVATE simulator)
# In two halves of about equal time, which run side by side. -# tags each case with its file's name.
set(first_half passes model flood verify screening buffers)
list(TRANSFORM first_half REPLACE ".+" "[#\\0_test]")
list(JOIN first_half "~[large]," these)
list(JOIN first_half "~" others)
wirelap_test(simulated.first-half simulated-tests "-#;${these}~[large]" PROCESSORS 1)
wirelap_test(simulated.second-half simulated-tests "-#;~${others}~[large]" PROCESSORS 1)
# CI runs these under the sanitizers at idle priority, where they may wait for many minutes.
set_tests_properties(simulated.first-half simulated.second-half PROPERTIES TIMEOUT 2400)
wirelap_test(simulated.large simulated-tests [large]~[every-count] PROCESSORS 1 LABELS long)
wirelap_test(simulated.large.every-count simulated-tests [every-count] PROCESSORS 1 LABELS long)
target_compile_definitions(simulated-tests PRIVATE WIRELAP_SOURCE="${PROJECT_SOURCE_DIR}")

wirelap_test_program(unoptimised-tests support/main.cpp core/coro/unoptimised_test.cpp)
target_link_libraries(unoptimised-tests PRIVATE test_support)
target_compile_options(unoptimised-tests PRIVATE -O0)
wirelap_test(unoptimised unoptimised-tests "")

# `./dev test` builds only the first, and `./dev test-long` only the second: the programs that the
# tests without the label `long` start, and those that the tests with it start.
add_custom_target(for-usual-tests)
add_custom_target(for-long-tests)
add_dependencies(for-usual-tests simulated-tests unoptimised-tests)
add_dependencies(for-long-tests simulated-tests)
if(TARGET wirelap)
  add_dependencies(for-usual-tests wirelap)
endif()

if(TARGET wirelap::mpi AND TARGET wirelap::ofi AND TARGET wirelap-gbench)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX QUIET)

  # The imitated driver, under the names of the real ones, and the MPI that takes its memory.
  add_library(imitation SHARED device/imitation.cpp)
  add_library(staging_mpi MODULE device/staging_mpi.cpp)
  target_link_libraries(staging_mpi PRIVATE imitation MPI::MPI_CXX ${CMAKE_DL_LIBS})
  set(imitation_folder ${CMAKE_CURRENT_BINARY_DIR}/imitation)
  file(MAKE_DIRECTORY ${imitation_folder})
  foreach(name libcuda.so.1 libamdhip64.so libhsa-runtime64.so.1)
    file(CREATE_LINK libimitation.so ${imitation_folder}/${name} SYMBOLIC)
  endforeach()
  foreach(target imitation staging_mpi)
    wirelap_test_settings(${target})
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${imitation_folder})
  endforeach()

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS backends/*.cpp)
  wirelap_leave_out_missing_backends(sources "/tests/backends/NAME/")
  wirelap_test_program(rank-tests support/ranks.cpp bench/embed/asio_test.cpp ${sources}
    bench/launch/host_list_test.cpp bench/launch/supervise_test.cpp)
  target_link_libraries(rank-tests
    PRIVATE test_support wirelap::asio wirelap::command wirelap::standard imitation ${CMAKE_DL_LIBS})
  target_compile_definitions(rank-tests PRIVATE WIRELAP_SOURCE="${PROJECT_SOURCE_DIR}")
  get_property(backends GLOBAL PROPERTY wirelap_backends)
  list(TRANSFORM backends PREPEND backends/)
  wirelap_use_private(rank-tests ${backends})
  # A case's tags choose its rank counts, so that no case has to return early.
  wirelap_rank_test(backends rank-tests [any] 1)
  wirelap_rank_test(backends rank-tests [any],[two-to-four] 2)
  wirelap_rank_test(backends rank-tests [any],[two-to-four],[three-or-more] 3)
  wirelap_rank_test(backends rank-tests [any],[two-to-four],[three-or-more],[four-or-more] 4)
  wirelap_rank_test(backends rank-tests [many],[three-or-more],[four-or-more] 5 8)
  wirelap_rank_test(calls-and-providers rank-tests [two] 2)
  wirelap_rank_test(strict-providers rank-tests [strict] 2 3)
  wirelap_rank_test(device-providers rank-tests [devices],[devices-two] 2)
  wirelap_rank_test(device-providers rank-tests [devices] 4)
  foreach(tag open-mpi layered-net)
    wirelap_test(${tag}.2-ranks rank-tests [${tag}] NEEDS ${tag} ENVIRONMENT WIRELAP_TEST_RANKS=2)
  endforeach()

  add_library(process_support OBJECT support/main.cpp support/process.cpp)
  wirelap_test_settings(process_support)
  target_link_libraries(process_support PUBLIC catch_support nlohmann_json::nlohmann_json)
  target_compile_definitions(process_support PUBLIC
    WIRELAP_BIN="${PROJECT_BINARY_DIR}/bin" WIRELAP_SOURCE="${PROJECT_SOURCE_DIR}"
    WIRELAP_BUILD="${PROJECT_BINARY_DIR}"
    WIRELAP_MPIRUN="${CMAKE_CURRENT_SOURCE_DIR}/support/mpirun.sh ${MPIEXEC_EXECUTABLE}")

  # `./dev lines` builds and runs this.
  wirelap_test_program(generated-lines EXCLUDE_FROM_ALL generated/lines.cpp generated/lines_test.cpp)
  target_link_libraries(generated-lines PRIVATE process_support wirelap::standard)

  # These tests only start programs, so they link none of wirelap's libraries.
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS bench/files/logs/commands_test.cpp bench/launch/*_test.cpp
    bench/command/*_test.cpp bench/record/*_test.cpp bench/embed/gbench_test.cpp bench/examples/*_test.cpp cmake/*_test.cpp
    formats/*_test.cpp)
  list(FILTER sources EXCLUDE REGEX "/(host_list|supervise|vocabulary)_test")
  wirelap_test_program(command-tests ${sources})
  target_link_libraries(command-tests PRIVATE process_support Boost::headers)

  wirelap_test_program(awkward-benchmarks bench/embed/awkward_benchmarks.cpp)
  target_link_libraries(awkward-benchmarks PRIVATE wirelap::gbench)
  wirelap_test_program(awkward-sessions bench/examples/awkward_sessions.cpp)
  target_link_libraries(awkward-sessions PRIVATE wirelap::standard)
  set_target_properties(awkward-benchmarks awkward-sessions
    PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_library(late_signal MODULE bench/launch/late_signal.cpp)
  wirelap_test_settings(late_signal)
  add_library(spoiling_mpi MODULE bench/command/spoiling_mpi.cpp)
  wirelap_test_settings(spoiling_mpi)
  target_link_libraries(spoiling_mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(command-tests spoiling_mpi)
  add_library(slow_choice MODULE bench/command/tuning/slow_choice.cpp)
  wirelap_test_settings(slow_choice)
  wirelap_test_program(tuned-program bench/command/tuning/tuned_program.cpp)
  foreach(target slow_choice tuned-program)
    target_link_libraries(${target} PRIVATE MPI::MPI_CXX)
    add_dependencies(command-tests ${target})
  endforeach()
  wirelap_test_program(recorded-program bench/record/recorded_program.cpp)
  target_link_libraries(recorded-program PRIVATE MPI::MPI_CXX Threads::Threads)
  add_dependencies(for-long-tests recorded-program many-calls)
  # bundle.sh compiles these for MPICH and Intel MPI. As targets, they are also linted.
  add_library(late_rank MODULE support/late_rank.cpp)
  wirelap_test_settings(late_rank)
  target_link_libraries(late_rank PRIVATE MPI::MPI_CXX)
  find_library(ucp_library ucp)
  if(ucp_library)
    add_library(private_ucx MODULE support/private_ucx.cpp)
    wirelap_test_settings(private_ucx)
    target_link_libraries(private_ucx PRIVATE ${ucp_library})
  endif()

  add_dependencies(for-usual-tests rank-tests command-tests)
  add_dependencies(for-long-tests rank-tests command-tests wirelap wirelap-gbench awkward-benchmarks
    awkward-sessions late_signal staging_mpi example-asio-bridge example-halo example-new-operation
    example-own-session example-teams)

  # The test command.TAG, of the cases that have that tag.
  function(wirelap_command_test tag)
    wirelap_test(command.${tag} command-tests [${tag}] ${ARGN})
  endfunction()

  foreach(tag run answers data launchers rendezvous)
    wirelap_command_test(${tag})
  endforeach()
  # The jobs of these are mostly start-up, or they have none.
  foreach(tag evidence formats osu imb logs rooms needs history exports)
    wirelap_command_test(${tag} PROCESSORS 1)
  endforeach()
  wirelap_command_test(stored-libraries NEEDS stored-libraries PROCESSORS 1)
  foreach(tag open-mpi-4 layered-net)
    wirelap_command_test(${tag} NEEDS ${tag})
  endforeach()

  wirelap_command_test(algorithms NEEDS open-mpi)
  wirelap_command_test(tuning LABELS long NEEDS open-mpi)

  foreach(tag devices faults embedding evaluate campaign package record)
    wirelap_command_test(${tag} LABELS long)
  endforeach()
  wirelap_command_test(devices-open-mpi LABELS long NEEDS open-mpi)
  wirelap_command_test(devices-open-mpi-4 LABELS long NEEDS open-mpi-4)
  wirelap_command_test(record-open-mpi-4 LABELS long NEEDS open-mpi-4,system-mpi)
  wirelap_command_test(hosts LABELS long NEEDS open-mpi-4,hosts)
  wirelap_command_test(verbs LABELS long NEEDS open-mpi-4,guests TIMEOUT 1500)
  wirelap_command_test(gpu-pack LABELS long NEEDS open-mpi,hosts,micromamba)
  foreach(tag psm3 open-mpi-5)
    wirelap_command_test(${tag} LABELS long NEEDS open-mpi-4,hosts,micromamba)
  endforeach()
  wirelap_command_test(slurm LABELS long NEEDS open-mpi-4,slurm)
  wirelap_command_test(full-disk LABELS long NEEDS mounts)
  wirelap_command_test(deb LABELS long NEEDS system-mpi)
  # A back end may have tests of its own to add, in backends/NAME/tests.cmake.
  foreach(folder ${backends})
    include(${folder}/tests.cmake OPTIONAL)
  endforeach()
  # Only these two start a compiler.
  wirelap_command_test(consumer LABELS long ENVIRONMENT "LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}")
  wirelap_command_test(fetch LABELS long TIMEOUT 2400)
  set_tests_properties(backends.8-ranks PROPERTIES LABELS long)
endif()

# `./dev lint` builds this: each installed header must include all that it needs.
if(TARGET wirelap::gbench)
  get_property(folders GLOBAL PROPERTY wirelap_header_folders)
  get_property(test_folders GLOBAL PROPERTY wirelap_test_folders)
  list(APPEND folders ${test_folders})
  list(TRANSFORM folders APPEND /*.hpp)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${folders})
  list(REMOVE_DUPLICATES headers)
  add_library(each-header-alone OBJECT EXCLUDE_FROM_ALL)
  foreach(header ${headers})
    string(MAKE_C_IDENTIFIER ${header} name)
    file(CONFIGURE OUTPUT alone/${name}.cpp CONTENT "#include \"${header}\"\n")
    target_sources(each-header-alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/alone/${name}.cpp)
  endforeach()
  set_target_properties(each-header-alone PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  # Most of each header's time would go into these.
  target_precompile_headers(each-header-alone PRIVATE <algorithm> <chrono> <functional> <map> <memory> <string> <vector>)
  target_link_libraries(each-header-alone PRIVATE wirelap::gbench wirelap::asio)
endif()
