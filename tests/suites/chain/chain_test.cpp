#include <wirelap/suites/tests.hpp>

#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;

TEST_CASE("a chain's data is right on any number of ranks, and in groups") {
  const sim::Model hostile{.buffers = false, .retries = 0.2, .reorders = true};
  const int ranks = GENERATE(2, 3, 5);
  CHECK(faults_of(sim::measure(ranks, hostile, "chain", briefly({{"sizes", "0,24"}}))) == "");
  CHECK(faults_of(sim::measure(ranks, hostile, "chain",
                               briefly({{"sizes", "24"}, {"groups", "each:2:2"}}))) == "");
}

TEST_CASE("a step of a chain is one latency, and a blocking halo two") {
  const auto rows = sim::measure(4, {.latency = 2us}, "chain", briefly({{"sizes", "100"}}));
  REQUIRE(rows.size() == 4);
  for (const Row& row : rows) {
    const bool is_halo = row.key.op == "halo";
    CHECK(value(row, "time") == exactly(is_halo && row.key.mode == Mode::blocking ? 4e-6 : 2e-6));
    CHECK(value(row, "bandwidth") * value(row, "time") == exactly(is_halo ? 400 : 200));
  }
}

TEST_CASE("a chain notices wrong data from either neighbour") {
  sim::Model model;
  model.tamper = [sender = GENERATE(0, 2)](int from, int to, std::span<std::byte> data) {
    if (from == sender && to == 1 && data.size() == 100) data[50] ^= std::byte{1};
  };
  const auto rows = sim::measure(3, model, "chain", briefly({{"op", "halo"}, {"sizes", "100"}}));
  REQUIRE(rows.size() == 2);
  for (const Row& row : rows) CHECK(row.has_wrong_data());
}

TEST_CASE("a program's own test may not have the name of a standard one") {
  Registry registry;
  add_standard_tests(registry);
  CHECK_THROWS_WITH(registry.add(Test{.name = "chain", .summary = "mine"}), says("added twice"));
}

}  // namespace wirelap::test
