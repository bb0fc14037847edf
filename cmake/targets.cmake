include(GNUInstallDirs)

# Flags for the project's own targets. None of them reaches a consumer.
function(wirelap_settings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow
    $<$<BOOL:${WIRELAP_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
    # The macros of Catch2 and Google Benchmark use __COUNTER__.
    target_compile_options(${target} PRIVATE -Wno-c2y-extensions)
  endif()
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20
    CXX_EXTENSIONS OFF
    UNITY_BUILD_BATCH_SIZE 32
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  if(WIRELAP_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <any> <chrono> <filesystem> <fmt/format.h>
      <fstream> <functional> <map> <memory> <mutex> <ranges> <set> <thread> <variant>)
  endif()
endfunction()

# Makes FOLDER hold public headers of TARGET, which are installed.
function(wirelap_headers target folder)
  get_target_property(type ${target} TYPE)
  set(scope PUBLIC)
  if(type STREQUAL INTERFACE_LIBRARY)
    set(scope INTERFACE)
  endif()
  cmake_path(ABSOLUTE_PATH folder)
  target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${folder}>)
  set_property(GLOBAL APPEND PROPERTY wirelap_header_folders ${folder}/wirelap)
endfunction()

# Lets TARGET include the private headers of the rooms in these top folders, as in "plan/planner.hpp".
function(wirelap_use_private target)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  target_include_directories(${target} PRIVATE ${ARGN})
endfunction()

# The library wirelap::NAME, made of the rooms that follow.
function(wirelap_library name)
  add_library(wirelap_${name} STATIC)
  add_library(wirelap::${name} ALIAS wirelap_${name})
  wirelap_settings(wirelap_${name})
  set_target_properties(wirelap_${name} PROPERTIES EXPORT_NAME ${name})
  if(NOT WIRELAP_INSTALL)
    # Inside another project, only what that project links is built.
    set_target_properties(wirelap_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  target_compile_features(wirelap_${name} PUBLIC cxx_std_20)
  wirelap_take_rooms(wirelap_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY wirelap_libraries ${name})
endfunction()

# Lowers TARGET to -O1. Use it for code that is never timed, where optimisation mostly costs time to compile.
function(wirelap_cold target)
  if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# Compiles these source files at an optimisation LEVEL of their own, except in a debug build.
function(wirelap_optimise level)
  set_source_files_properties(${ARGN} PROPERTIES
    COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:${level}> SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# Adds a program. It is never a unity build, since no other build would find a missing include in its sources.
function(wirelap_program name)
  add_executable(${name} ${ARGN})
  wirelap_settings(${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
endfunction()

# The library wirelap::NAME, which is nothing but the public headers of ROOM.
function(wirelap_interface name room)
  add_library(wirelap_${name} INTERFACE)
  add_library(wirelap::${name} ALIAS wirelap_${name})
  set_target_properties(wirelap_${name} PROPERTIES EXPORT_NAME ${name})
  wirelap_headers(wirelap_${name} ${room}/include)
  set_property(GLOBAL APPEND PROPERTY wirelap_libraries ${name})
endfunction()
