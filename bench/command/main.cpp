#include <wirelap/command.hpp>
#include <wirelap/standard.hpp>

int main(int argc, char** argv) {
  const wirelap::Registry registry = wirelap::standard_registry();
  return wirelap::run_command(registry, argc, argv);
}
