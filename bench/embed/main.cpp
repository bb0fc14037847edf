#include <wirelap/gbench.hpp>
#include <wirelap/standard.hpp>

int main(int argc, char** argv) {
  return wirelap::gbench::run(argc, argv, wirelap::standard_registry());
}
