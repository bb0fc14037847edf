# This folder also builds as a project of its own, against an installed wirelap.
cmake_minimum_required(VERSION 3.22)
if(NOT TARGET wirelap::core)
  project(wirelap-examples LANGUAGES CXX)
  find_package(wirelap REQUIRED COMPONENTS asio gbench)
endif()

add_executable(example-new-operation new_operation.cpp)
target_link_libraries(example-new-operation PRIVATE wirelap::command wirelap::standard)

add_executable(example-own-test own_test.cpp)
target_link_libraries(example-own-test PRIVATE wirelap::command wirelap::standard)

add_executable(example-asio-bridge asio_bridge.cpp)
target_link_libraries(example-asio-bridge PRIVATE wirelap::asio wirelap::backends wirelap::command)

if(TARGET wirelap::mpi)
  add_executable(example-own-session own_session.cpp)
  target_link_libraries(example-own-session PRIVATE wirelap::standard)
endif()

if(TARGET wirelap::gbench)
  add_executable(example-halo halo.cpp)
  target_link_libraries(example-halo PRIVATE wirelap::gbench)
endif()

if(TARGET wirelap::gbench AND TARGET wirelap::mpi)
  add_executable(example-teams teams.cpp)
  target_link_libraries(example-teams PRIVATE wirelap::gbench wirelap::standard)
endif()
