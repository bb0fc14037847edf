#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;

namespace {

Settings::Text on_clock(Settings::Text options) {
  options.insert({{"start", "clock"}, {"op", "bcast"}, {"sizes", "8"}, {"mode", "blocking"}});
  return briefly(std::move(options));
}

bool doubts_clock(const Row& row) {
  return std::ranges::any_of(row.warnings, [](const std::string& text) {
    return text.find("clocks may differ") != std::string::npos;
  });
}

}  // namespace

TEST_CASE("on the clock the known time comes back, whatever the clocks' offset and drift") {
  // A batch lasts about 5 ms, in which the last host's clock gains more than the time itself.
  const double drift = GENERATE(0.0, 5e-4, -5e-4);
  const sim::Model model{
      .latency = 2us, .ranks_per_host = 1, .clock_skew = 37s, .clock_drift = drift};
  const auto rows = sim::measure(4, model, "latency", on_clock({{"iterations", "300"}}));
  CHECK(faults_of(rows) == "");
  // A tree of four ranks is two messages deep, and the root sends one after the other.
  CHECK(value(only(rows), "time") == Approx(4e-6).epsilon(0.02));
  CHECK(text_of(only(rows).resolved, "void_share") == "0");
}

TEST_CASE("on the clock no rank gains by leaving early, and each keeps its own time") {
  const sim::Model model{.latency = 2us, .eager_limit = 64};
  const auto rows = sim::measure(4, model, "latency", on_clock({{"tail", ""}, {"time", "1ms"}}));
  const Row& row = only(rows);
  CHECK(value(row, "time") == exactly(4e-6));
  CHECK(value(row, "p50") == exactly(4e-6));
  CHECK(value(row, "clock_error") == 0);
  CHECK(row.per_rank.at(0).metrics.at("time").value < 1e-9);
  CHECK(value(row, "rank_mean_time") == exactly(2e-6));
  CHECK_FALSE(row.metrics.contains("time_with_barrier"));
}

TEST_CASE("a round in which a rank starts late is void") {
  int starts = 0;
  const int every = GENERATE(5, 1);
  sim::Model model{.latency = 2us};
  model.stall = [&](int rank) { return rank == 2 && ++starts % every == 0 ? 30us : 0us; };
  const auto rows = sim::measure(4, model, "latency", on_clock({{"iterations", "20"}}));
  const Row& row = only(rows);
  if (every > 1) {
    CHECK(value(row, "time") == exactly(4e-6));
    CHECK(std::stod(text_of(row.resolved, "void_share")) > 0.1);
  } else {
    CHECK(row.status == Status::failed);
    CHECK_THAT(row.reason, says("some rank started late"));
    CHECK(row.metrics.empty());
  }
}

TEST_CASE("clock_error bounds what uneven links do to the time, and a large one is told") {
  sim::Model model{.latency = 1us, .bytes_per_ns = 1, .ranks_per_host = 1, .clock_skew = 1s};
  model.slowness = [](int from, int) { return from == 1 ? 9.0 : 1.0; };
  const auto rows = sim::measure(2, model, "latency", on_clock({{"sizes", "8,1M"}}));
  const Row& small = only(rows, {"8"});
  CHECK(std::abs(value(small, "time") - 1.008e-6) <= 2 * value(small, "clock_error"));
  CHECK(value(small, "clock_error") == Approx(5.08e-6).epsilon(0.05));
  CHECK(doubts_clock(small));
  CHECK_FALSE(doubts_clock(rows.at(1)));
}

TEST_CASE("with --skew the time runs from the last start, and a seed repeats its delays") {
  const auto measured = [](const char* seed) {
    return only(sim::measure(2, {.latency = 2us}, "latency",
                             on_clock({{"op", "allreduce"}, {"skew", "1ms"}, {"seed", seed}})));
  };
  const auto longest_wait = [](const Row& row) {
    return std::max(row.per_rank.at(0).metrics.at("time").value,
                    row.per_rank.at(1).metrics.at("time").value);
  };
  const Row row = measured("1");
  CHECK(value(row, "time") == exactly(2e-6));
  CHECK((longest_wait(row) > 10e-6 && longest_wait(row) < 1.01e-3));
  CHECK(longest_wait(measured("1")) == longest_wait(row));
  CHECK(longest_wait(measured("2")) != longest_wait(row));
  CHECK_THROWS_WITH(sim::measure(2, {}, "latency", {{"op", "bcast"}, {"skew", "1us"}}),
                    says("--skew needs --start clock"));
}

TEST_CASE("every collective runs on the clock, in groups and with all its data checked") {
  int starts = 0;
  sim::Model model{.latency = 1us, .ranks_per_host = 2, .clock_skew = 1ms};
  model.stall = [&](int rank) { return rank == 1 && ++starts % 7 == 0 ? 30us : 0us; };
  Settings::Text options = GENERATE(Settings::Text{{"groups", "mod:2,first:3"}},
                                    Settings::Text{{"verify-all", ""}, {"root", "rotate"}});
  options.insert({{"op", every_collective}, {"mode", "nonblocking"}, {"samples", "1"}});
  CHECK(faults_of(sim::measure(5, model, "latency", on_clock(options))) == "");
}

}  // namespace wirelap::test
