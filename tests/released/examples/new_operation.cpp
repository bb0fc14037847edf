// The wirelap command with one more operation, which gets latency, flood and overlap.

#include <wirelap/backends.hpp>
#include <wirelap/command.hpp>
#include <wirelap/standard.hpp>
#include <wirelap/suites/add_operation.hpp>

using namespace wirelap;

struct Shift {
  static constexpr OperationInfo info{.name = "shift", .summary = "Each rank's block to the next"};

  static int previous(const Site& site) { return (site.rank + site.ranks - 1) % site.ranks; }

  static Layout layout(const Site& site) { return {.out = site.bytes, .in = site.bytes}; }
  static op::Exchange issue(const Site& site, const Slot& slot) {
    return {{(site.rank + 1) % site.ranks, slot.out}, {previous(site), slot.in}};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.copy(slot.in, previous(site));
  }
};

int main(int argc, char** argv) {
  Registry registry = standard_registry();
  for_each_transport([&]<class T>() { add_operation<Shift, T>(registry); });
  return run_command(registry, argc, argv);
}
