#include <wirelap/suites/bsp.hpp>

#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;

TEST_CASE("stress cannot deadlock, and follows its data through any number of steps") {
  const int ranks = GENERATE(2, 3, 4, 5, 8);
  for (const char* flag : {"align", "no-shift"}) {
    const auto rows =
        sim::measure(ranks, {.buffers = false, .retries = 0.2, .reorders = true}, "stress",
                     briefly({{"partners", "ring,pairwise,alltoall"},
                              {"sizes", "0,33"},
                              {"iterations", "7"},
                              {flag, "1"}}));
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

  const Row corrupted = soak({.meddle = [&](int, int, std::span<std::byte> data) {
    if (!data.empty() && ++messages == 2010) data[5] ^= std::byte{4};
  }});
  CHECK_THAT(corrupted.reason, says("byte 5 of 64"));
}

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
  const int ranks = GENERATE(1, 3, 5);
  const auto rows = sim::measure(ranks, {.buffers = false}, "bsp",
                                 briefly({{"max-h", "7"}, {"include-self", ""}}));
  CHECK(faults_of(rows) == "");
  CHECK(only(rows, {"get", "blocking", "series=count", "h=7"}).verified == true);
  const auto others = sim::measure(ranks, {}, "bsp", briefly({{"max-h", "3"}}));
  CHECK(faults_of(others).empty() == (ranks > 1));
  if (ranks == 1) CHECK_THAT(faults_of(others), says("needs two ranks"));
}

TEST_CASE("a misuse of BSP is an error that names it") {
  const auto misuse = [](const std::function<void(bsp::Superstep&, bsp::Bytes, int)>& calls) {
    sim::run(2, {}, [&](auto& backend) {
      const auto staging = backend.allocate(256);
      std::array<std::byte, 8> area{};
      bsp::Process process(backend.net(), staging->buffer());
      process.push_reg(area);
      backend.net().run(process.sync());
      calls(process, area, backend.net().rank());
      backend.net().run(process.sync());
    });
  };
  CHECK_THROWS_WITH(misuse([](auto& bsp, auto area, int) { bsp.put(1, area, area.data(), 1); }),
                    says("8 bytes at 1 of an area of 8"));
  CHECK_THROWS_WITH(misuse([](auto& bsp, auto area, int) { bsp.send(2, {}, area); }),
                    says("no rank 2"));
  CHECK_THROWS_WITH(misuse([](auto& bsp, auto, int rank) { bsp.set_tagsize(rank == 0 ? 4 : 8); }),
                    says("collective"));
}

}  // namespace wirelap::test
