#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;

TEST_CASE("stress cannot deadlock, and follows its data through any number of steps") {
  const int ranks = GENERATE(2, 3, 4, 5, 8);
  for (const auto& [flag, value] : Settings::Text{{"align", "1"}, {"no-shift", ""}}) {
    const auto rows =
        sim::measure(ranks, {.buffers = false, .retries = 0.2, .reorders = true}, "stress",
                     briefly({{"partners", "ring,pairwise,alltoall"},
                              {"sizes", "0,33"},
                              {"iterations", "7"},
                              {flag, value}}));
    CHECK(faults_of(rows) == "");
  }
}

TEST_CASE("stress counts only the bytes that leave a rank") {
  const auto rows = sim::measure(
      3, {}, "stress",
      briefly({{"partners", "ring,pairwise,alltoall"}, {"sizes", "100"}, {"mode", "blocking"}}));
  const auto bytes_per_step = [](const Row& row) {
    return value(row, "bandwidth") * value(row, "time");
  };
  CHECK(bytes_per_step(rows.at(0)) == exactly(300));
  CHECK(bytes_per_step(rows.at(1)) == exactly(200));
  CHECK(bytes_per_step(rows.at(2)) == exactly(600));
  CHECK(value(rows.at(0), "rank_bandwidth") == exactly(100 / 1e-6));
}

TEST_CASE("a soak reports its worst interval, and finds a byte that went wrong on the way") {
  int messages = 0;
  const auto soak = [&](sim::Model model) {
    messages = 0;
    model.latency = 1ms;
    return sim::measure(2, model, "stress",
                        {{"sizes", "64"}, {"duration", "3s"}, {"mode", "blocking"}})
        .at(0);
  };
  const Row slowed =
      soak({.slowness = [&](int, int) { return ++messages / 1000 == 3 ? 2.0 : 1.0; }});
  CHECK(slowed.samples.size() == 60);
  CHECK(value(slowed, "time") == Approx(1e-3).epsilon(0.1));
  CHECK(value(slowed, "worst_time") == Approx(2e-3).epsilon(0.1));
  CHECK(value(slowed, "stop_share") > 0);
  CHECK(value(slowed, "stop_share") < 0.5);

  const Row corrupted = soak({.tamper = [&](int, int, std::span<std::byte> data) {
    if (!data.empty() && ++messages == 2010) data[5] ^= std::byte{4};
  }});
  CHECK_THAT(corrupted.reason, says("byte 5 of 64"));
}

}  // namespace wirelap::test
