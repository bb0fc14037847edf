include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/wirelap)

# asio and gbench are exported apart, so that only their users need Boost and Google Benchmark.
get_property(components GLOBAL PROPERTY wirelap_libraries)
foreach(name ${components})
  set(export base)
  if(name MATCHES "asio|gbench")
    set(export ${name})
  endif()
  list(APPEND exports ${export})
  install(TARGETS wirelap_${name} EXPORT wirelap-${export}
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
list(REMOVE_DUPLICATES exports)
get_property(header_folders GLOBAL PROPERTY wirelap_header_folders)
list(REMOVE_DUPLICATES header_folders)
foreach(export ${exports})
  install(EXPORT wirelap-${export} NAMESPACE wirelap:: DESTINATION ${package_dir})
endforeach()
install(DIRECTORY ${header_folders} TYPE INCLUDE)

foreach(program wirelap wirelap-gbench)
  if(TARGET ${program})
    # An MPI or libfabric outside the system's folders is found after installation too.
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program})
  endif()
endforeach()
if(TARGET wirelap)
  include(cmake/links.cmake)
endif()
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# The examples go where the links in docs/ expect them.
install(DIRECTORY bench/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/bench)

get_property(backend_packages GLOBAL PROPERTY wirelap_backend_packages)
configure_package_config_file(cmake/wirelap-config.cmake.in ${PROJECT_BINARY_DIR}/wirelap-config.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/wirelap-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/wirelap-config.cmake ${PROJECT_BINARY_DIR}/wirelap-config-version.cmake
  cmake/c_library.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  # A .deb can depend only on an MPI that came in one.
  if(NOT TARGET wirelap::mpi OR MPIEXEC_EXECUTABLE MATCHES "^(/usr)?/bin/")
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_PACKAGE_CONTACT "The wirelap maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libbenchmark-dev, libboost-dev, libfabric-dev, libfmt-dev, libhwloc-dev, libsimdjson-dev")
  # `wirelap run` starts the launcher, which dpkg-shlibdeps cannot see.
  if(TARGET wirelap::mpi AND MPI_CXX_LIB_NAMES MATCHES mpich)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libmpich-dev")
  elseif(TARGET wirelap::mpi)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libopenmpi-dev")
  endif()
  include(CPack)
endif()
