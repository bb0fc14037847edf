# Programs that were written against the first release. They never change: every later release
# must build them from its installed tree without a warning.
cmake_minimum_required(VERSION 3.22)
project(released-programs LANGUAGES CXX)
find_package(wirelap 0.1 REQUIRED COMPONENTS command standard asio gbench)

add_compile_options(-Wall -Wextra -Werror)
# Warnings from wirelap's own headers count too.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)

add_subdirectory(examples)
add_executable(own-parts own_parts.cpp)
target_link_libraries(own-parts PRIVATE wirelap::command wirelap::standard)
