# Somebody else's project, which takes wirelap from an installed tree or from a git repository.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(FETCH_FROM)
  include(FetchContent)
  FetchContent_Declare(wirelap GIT_REPOSITORY ${FETCH_FROM} GIT_TAG main)
  FetchContent_MakeAvailable(wirelap)
  add_executable(uses-core uses_core.cpp)
  target_link_libraries(uses-core PRIVATE wirelap::core)
else()
  find_package(wirelap 0.1 REQUIRED COMPONENTS core mpi ofi suites gbench asio)

  get_target_property(include_folder wirelap::core INTERFACE_INCLUDE_DIRECTORIES)
  file(GLOB_RECURSE headers ${include_folder}/wirelap/*.hpp)
  list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/every_header.cpp ${headers})
  add_library(every-header OBJECT ${CMAKE_CURRENT_BINARY_DIR}/every_header.cpp)
  target_link_libraries(every-header PRIVATE wirelap::gbench wirelap::asio)
endif()

add_subdirectory(../../../bench/examples examples)
