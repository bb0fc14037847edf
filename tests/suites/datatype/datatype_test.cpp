#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;

TEST_CASE("datatype sets each method against contiguous, and skips what the back end lacks") {
  const auto rows = sim::measure(
      3, {.latency = 1us}, "datatype",
      briefly({{"count", "5"}, {"block", "2"}, {"stride", "3"}, {"mode", "blocking"}}));
  CHECK(only(rows, {"pack"}).key.bytes == 80);
  CHECK(only(rows, {"pack"}).verified == true);
  CHECK(value(only(rows, {"pack"}), "vs_contiguous") == exactly(1));
  CHECK(value(only(rows, {"elementwise"}), "vs_contiguous") == exactly(10));
  CHECK(value(only(rows, {"contiguous"}), "best_bandwidth") == exactly(80 / 1e-6));
  CHECK(only(rows, {"vector"}).reason == "the sim back end has no 'vector'");
}

TEST_CASE("datatype sweeps its shape, and skips the blocks that would overlap") {
  const auto rows = sim::measure(2, {}, "datatype",
                                 briefly({{"op", "pack"},
                                          {"count", "5"},
                                          {"block", "2,4"},
                                          {"stride", "3,4"},
                                          {"mode", "blocking"}}));
  CHECK(only(rows, {"block=4", "stride=4"}).key.bytes == 160);
  CHECK(only(rows, {"block=2", "stride=3"}).verified == true);
  CHECK_THAT(only(rows, {"block=4", "stride=3"}).reason, says("would overlap"));
}

}  // namespace wirelap::test
