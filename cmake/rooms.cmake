# A room is a folder with one topic. Rooms stand in one order, and a file may include only from its own
# room and from those before it. Public headers are under a room's include/, and private ones lie
# beside its sources.

# Makes these folders of the calling directory the next rooms.
function(wirelap_rooms)
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE parent)
  list(TRANSFORM ARGN PREPEND ${parent}/)
  set_property(GLOBAL APPEND PROPERTY wirelap_rooms ${ARGN})
endfunction()

# Gives TARGET the sources and the public headers of the rooms that follow it.
function(wirelap_take_rooms target)
  foreach(room ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${room}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "[/_]main\\.cpp$")
    target_sources(${target} PRIVATE ${sources})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${room}/include)
      wirelap_headers(${target} ${room}/include)
    endif()
  endforeach()
endfunction()

# Makes the build fail on an include that points back. Call it after the last room.
function(wirelap_check_rooms)
  get_property(rooms GLOBAL PROPERTY wirelap_rooms)
  get_property(libraries GLOBAL PROPERTY wirelap_library_headers)
  set(script ${PROJECT_BINARY_DIR}/check_rooms.cmake)
  configure_file(cmake/check_rooms.cmake.in ${script} @ONLY)
  if(PROJECT_IS_TOP_LEVEL)
    add_custom_target(wirelap_rooms COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -P ${script} VERBATIM)
    add_dependencies(wirelap_core wirelap_rooms)
  endif()
endfunction()
