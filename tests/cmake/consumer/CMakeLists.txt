# Somebody else's project, which takes wirelap from an installed tree or from a git repository.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(FETCH_FROM)
  include(FetchContent)
  FetchContent_Declare(wirelap GIT_REPOSITORY ${FETCH_FROM} GIT_TAG main)
  FetchContent_MakeAvailable(wirelap)
else()
  find_package(wirelap 0.1 REQUIRED COMPONENTS core mpi ofi suites gbench asio)

  get_target_property(include_folder wirelap::core INTERFACE_INCLUDE_DIRECTORIES)
  file(GLOB_RECURSE headers ${include_folder}/wirelap/*.hpp)
  add_library(each-header-alone OBJECT)
  foreach(header ${headers})
    string(MAKE_C_IDENTIFIER ${header} name)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp "#include \"${header}\"\n")
    target_sources(each-header-alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  endforeach()
  target_link_libraries(each-header-alone PRIVATE wirelap::gbench wirelap::asio)
endif()

add_subdirectory(../../../bench/examples examples)
