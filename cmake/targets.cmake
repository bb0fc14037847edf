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
    UNITY_BUILD_BATCH_SIZE ${WIRELAP_UNITY_BATCH}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(${target} PRIVATE fmt::fmt)
endfunction()

# Public headers of TARGET, which are installed.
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

# Headers that are not installed, under a NAME, along with those of the further names. A target
# sees them only by asking for that name with wirelap_use_internal.
function(wirelap_internal_headers name folder)
  cmake_path(ABSOLUTE_PATH folder)
  foreach(other ${ARGN})
    get_property(more GLOBAL PROPERTY wirelap_internal_${other})
    list(APPEND folder ${more})
  endforeach()
  set_property(GLOBAL PROPERTY wirelap_internal_${name} ${folder})
endfunction()

function(wirelap_use_internal target)
  foreach(name ${ARGN})
    get_property(folders GLOBAL PROPERTY wirelap_internal_${name})
    target_include_directories(${target} PRIVATE ${folders})
  endforeach()
endfunction()

# The library wirelap::NAME, whose public headers are under this folder's include/.
function(wirelap_library name)
  add_library(wirelap_${name} STATIC ${ARGN})
  add_library(wirelap::${name} ALIAS wirelap_${name})
  wirelap_settings(wirelap_${name})
  set_target_properties(wirelap_${name} PROPERTIES EXPORT_NAME ${name})
  if(NOT WIRELAP_INSTALL)
    # Inside another project, only what that project links is built.
    set_target_properties(wirelap_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  target_compile_features(wirelap_${name} PUBLIC cxx_std_20)
  wirelap_headers(wirelap_${name} include)
endfunction()

# For code that is never timed, where optimisation mostly costs time to compile.
function(wirelap_cold target)
  if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

function(wirelap_program name)
  add_executable(${name} ${ARGN})
  wirelap_settings(${name})
endfunction()

function(wirelap_interface name)
  add_library(wirelap_${name} INTERFACE)
  add_library(wirelap::${name} ALIAS wirelap_${name})
  set_target_properties(wirelap_${name} PROPERTIES EXPORT_NAME ${name})
  wirelap_headers(wirelap_${name} include)
endfunction()
