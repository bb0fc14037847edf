# Each folder here is a back end, and adds itself to the build with these two functions. Its file
# debian-packages names those that it is built with, for `./dev` to install.

# Declares the option WIRELAP_NAME, which is ON, OFF or AUTO. It starts as WIRELAP_EVERY_BACKEND, if
# that is set, and otherwise as USUAL. HEADERS is how the paths of the library's headers start, such
# as rdma/. Only the back end's folder and bench may include them.
function(wirelap_backend_option name title headers usual)
  string(TOUPPER ${name} upper)
  if(DEFINED WIRELAP_EVERY_BACKEND)
    set(usual ${WIRELAP_EVERY_BACKEND})
  endif()
  set(WIRELAP_${upper} ${usual} CACHE STRING "Build the ${title} back end; AUTO for only if ${title} is found")
  set_property(GLOBAL APPEND PROPERTY wirelap_library_headers backends/${name}=${headers})
  set_property(GLOBAL PROPERTY wirelap_title_${name} ${title})
endfunction()

# Makes the calling folder the library wirelap::NAME. Its <wirelap/NAME/backend.hpp> declares
# NAME::add_backend, its <wirelap/NAME/transport.hpp> has NAME::Transport, and its package.cmake.in
# finds its library for an installed wirelap. FOUND_AT is the library's place, for the status
# message.
function(wirelap_backend name found_at)
  wirelap_library(${name} .)
  wirelap_use_private(wirelap_${name} core)
  target_link_libraries(wirelap_${name} PUBLIC wirelap::core)
  # The files are small, so a second unit would mostly compile the same headers again.
  set_target_properties(wirelap_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  file(STRINGS debian-packages packages)
  set_property(GLOBAL APPEND PROPERTY wirelap_backend_debs ${packages})
  file(READ package.cmake.in package)
  string(CONFIGURE "${package}" package @ONLY)
  set_property(GLOBAL APPEND_STRING PROPERTY wirelap_backend_packages "${package}")
  set_property(GLOBAL APPEND PROPERTY wirelap_backends ${name})
  get_property(title GLOBAL PROPERTY wirelap_title_${name})
  message(STATUS "wirelap: with ${title}: ${found_at}")
endfunction()

# Removes from the list FILES those of the back ends that this build lacks. In PATTERN, which matches
# them, NAME stands for a back end's.
function(wirelap_leave_out_missing_backends files pattern)
  get_property(missing GLOBAL PROPERTY wirelap_missing_backends)
  foreach(name ${missing})
    string(REPLACE NAME ${name} own ${pattern})
    list(FILTER ${files} EXCLUDE REGEX ${own})
  endforeach()
  set(${files} ${${files}} PARENT_SCOPE)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/.*" "")
wirelap_rooms(${folders})
foreach(name ${folders})
  add_subdirectory(${name})
  if(NOT TARGET wirelap::${name})
    get_property(title GLOBAL PROPERTY wirelap_title_${name})
    set_property(GLOBAL APPEND PROPERTY wirelap_missing_backends ${name})
    message(STATUS "wirelap: WITHOUT ${title}")
  endif()
endforeach()

get_property(backends GLOBAL PROPERTY wirelap_backends)
if(WIRELAP_PROGRAMS AND NOT backends)
  message(FATAL_ERROR "The wirelap command needs a back end's library, such as an MPI, and has none. "
    "Load the site's module for one, or add its prefix to CMAKE_PREFIX_PATH.")
endif()
