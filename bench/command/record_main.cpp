// `wirelap record` in a program that loads no back end's library. See launch/before_main.cpp.

#include <wirelap/command.hpp>

int main(int argc, char** argv) { return wirelap::run_command({}, argc, argv); }
