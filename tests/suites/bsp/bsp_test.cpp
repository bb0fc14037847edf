#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;

TEST_CASE("bsp's fit finds the fabric's g and l, with one message for each destination") {
  const auto rows = sim::measure(2, {.latency = 1us, .bytes_per_ns = 1}, "bsp",
                                 briefly({{"op", "put"}, {"max-h", "9"}, {"mode", "blocking"}}));
  CHECK(faults_of(rows) == "");
  CHECK(rows.size() == 2 + 2 * 10 + 2);
  // A double and its 16-byte entry take 24 ns, and the stream's header 16 ns.
  const Row& fit = only(rows, {"series=count-fit"});
  CHECK(value(fit, "g") == exactly(24e-9));
  CHECK(value(fit, "l") == exactly(1016e-9));
  CHECK(value(fit, "r2") == exactly(1));
  CHECK(value(only(rows, {"series=size", "h=9"}), "time") == exactly((1016 + 16 + 72) * 1e-9));
  CHECK(value(only(rows, {"series=empty"}), "rank_mean_time") == exactly(1016e-9));
}

TEST_CASE("bsp's h-relations arrive, with and without the rank itself") {
  const int ranks = GENERATE(2, 3, 5);
  const auto rows = sim::measure(ranks, {.buffers = false}, "bsp",
                                 briefly({{"max-h", "7"}, {"include-self", ""}}));
  CHECK(faults_of(rows) == "");
  CHECK(only(rows, {"get", "blocking", "series=count", "h=7"}).verified == true);
  const auto others = sim::measure(ranks, {}, "bsp", briefly({{"max-h", "3"}}));
  CHECK(faults_of(others) == "");
}

TEST_CASE("each --max-h of a list has a fit, from points that are measured once") {
  const auto rows = sim::measure(2, {.bytes_per_ns = 1}, "bsp",
                                 briefly({{"op", "put"}, {"max-h", "5,2"}, {"mode", "blocking"}}));
  CHECK(rows.size() == 2 + 2 * 6 + 2 * 2);
  CHECK(only(rows, {"series=count-fit", "max-h=2"}).resolved.at("points") == Value(3));
  CHECK(only(rows, {"series=count-fit", "max-h=5"}).resolved.at("points") == Value(6));
}

}  // namespace wirelap::test
