#include "job/host.hpp"

#include "support/catch.hpp"

namespace wirelap::test {

TEST_CASE("a temporary binding takes the first or the last core, and gives the others back") {
  const std::vector<int> cpus = this_place().cpus;
  const std::vector<int> cores = usable_cores();
  for (const CoreChoice choice : {CoreChoice::first, CoreChoice::last}) {
    {
      const TemporaryBinding binding(choice);
      CHECK(usable_cores() ==
            std::vector{choice == CoreChoice::first ? cores.front() : cores.back()});
    }
    CHECK(this_place().cpus == cpus);
  }
}

}  // namespace wirelap::test
