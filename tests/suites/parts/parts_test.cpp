#include <wirelap/suites/payload.hpp>

#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

TEST_CASE("pairs span hosts, and the rank left over is named") {
  const auto resolved = [](int ranks, int per_host) {
    return only(sim::measure(ranks, {.ranks_per_host = per_host}, "latency",
                             briefly({{"op", "send"}, {"sizes", "8"}, {"mode", "blocking"}})))
        .resolved;
  };
  CHECK(text_of(resolved(4, 2), "pairs") == "0:2,1:3");
  CHECK(text_of(resolved(3, 2), "pairs") == "0:2");
  CHECK(text_of(resolved(3, 2), "across_hosts") == "true");
  CHECK(text_of(resolved(3, 3), "idle_ranks") == "2");
  CHECK(text_of(resolved(3, 3), "across_hosts") == "false");
}

TEST_CASE("one corrupted byte fails every test and operation") {
  // Messages of eight bytes stay intact, since the ranks of `overlap` agree on their start in them.
  const auto flip = [](int, int, std::span<std::byte> data) {
    if (data.size() >= 24 || data.size() == 4) data.back() ^= std::byte{1};
  };
  const std::string test = GENERATE("latency", "flood", "overlap", "stress");
  int checked = 0;
  for (const Row& row :
       sim::measure(3, {.tamper = flip}, test,
                    briefly(test == "stress" ? Settings::Text{{"sizes", "200"}}
                                             : Settings::Text{{"op", every_operation},
                                                              {"sizes", "200"},
                                                              {"type", "int32"}}))) {
    if (row.key.op == "barrier") continue;
    CAPTURE(row.key.text());
    CHECK(row.status == Status::failed);
    CHECK(row.verified == false);
    CHECK_THAT(row.reason, says("wrong data on rank"));
    CHECK(row.metrics.empty());
    ++checked;
  }
  CHECK(checked > 0);
}

TEST_CASE("stale, misplaced and missing data all show") {
  std::vector<std::byte> bytes(GENERATE(1U, 100U));
  const Buffer buffer{bytes.data(), bytes.size()};
  const auto expect = [&](Expectation& expected) { expected.copy(buffer, 1, 3); };
  const auto fault = [&](const Payload& payload) { return payload.fault(expect).has_value(); };
  const Payload payload{.pass = 7, .slot = 2};
  payload.write(buffer, 1, 3);
  CHECK(!fault(payload));
  CHECK(fault({.pass = 8, .slot = 2}));
  CHECK(fault({.pass = 7, .slot = 3}));
  payload.spoil(expect);
  CHECK(fault(payload));
  payload.write(buffer, 0, 3);
  CHECK(fault(payload));
  payload.write(buffer, 1, 11);
  CHECK(fault(payload));
}

}  // namespace wirelap::test
