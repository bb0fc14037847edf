# Makes the target wirelap_found::NAME of a C library that has no CMake package. It looks under
# CMAKE_PREFIX_PATH, then where pkg-config or an environment module points, and then in the system.
# wirelap_found::NAME_headers is for a library that programs load by themselves.
function(wirelap_find_c_library name header package)
  if(TARGET wirelap_found::${name})
    return()
  endif()
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(wirelap_pc_${name} QUIET ${package})
  endif()
  find_path(WIRELAP_${name}_INCLUDE_DIR ${header}
    HINTS ${wirelap_pc_${name}_INCLUDEDIR} ENV CPATH ENV CPLUS_INCLUDE_PATH)
  # The library beside those headers comes before another release that is on some search path.
  set(folder ${WIRELAP_${name}_INCLUDE_DIR}/..)
  find_library(WIRELAP_${name}_LIBRARY ${name} HINTS ${folder}/lib64 ${folder}/lib NO_DEFAULT_PATH)
  find_library(WIRELAP_${name}_LIBRARY ${name} HINTS ${wirelap_pc_${name}_LIBDIR} ENV LIBRARY_PATH)
  if(WIRELAP_${name}_INCLUDE_DIR AND WIRELAP_${name}_LIBRARY)
    add_library(wirelap_found::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(wirelap_found::${name} PROPERTIES
      IMPORTED_LOCATION ${WIRELAP_${name}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${WIRELAP_${name}_INCLUDE_DIR})
    add_library(wirelap_found::${name}_headers INTERFACE IMPORTED GLOBAL)
    target_include_directories(wirelap_found::${name}_headers INTERFACE ${WIRELAP_${name}_INCLUDE_DIR})
  endif()
endfunction()
