#include <algorithm>
#include <cmath>
#include <random>

#include "base/words.hpp"
#include "reports/formats.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

using namespace std::chrono_literals;

std::vector<Row> overlap_of(const sim::Model& model, Settings::Text options, int ranks = 2) {
  options.insert({{"op", "put"}, {"sizes", "8"}});
  return sim::measure(ranks, model, "overlap", briefly(options));
}

std::string verdict(const std::vector<Row>& rows) { return sim::findings("overlap", rows).at(0); }

/// Returns the tables and the summary of `rows`, joined into one line.
std::string printed(const std::vector<Row>& rows) {
  return join(split(write_table({.rows = rows}, standard_tests()), '\n'), " ");
}

}  // namespace

TEST_CASE("a known overlap is read exactly, and the blocking control reads zero") {
  const double truth = GENERATE(0.0, 0.25, 0.5, 1.0);
  // The hosts' clocks disagree, which must not change the result.
  const sim::Model model{.latency = 20us, .overlap = truth, .ranks_per_host = 1, .clock_skew = 7ms};
  const auto rows = overlap_of(model, {{"op", "send,exchange,put,get,bcast,allreduce"}});
  CHECK(faults_of(rows) == "");
  for (const Mode mode : {Mode::blocking, Mode::nonblocking})
    CHECK(std::ranges::any_of(rows, [&](const Row& row) { return row.key.mode == mode; }));
  for (const Row& row : rows) {
    CAPTURE(row.key.text(), truth);
    const bool blocking = row.key.mode == Mode::blocking;
    CHECK(value(row, "overlap") == Approx(blocking ? 0 : truth).margin(1e-9));
    CHECK(value(row, "comm_time") == exactly(20e-6));
    CHECK(value(row, "work_time") == exactly(20e-6));
    if (blocking) continue;
    CHECK(value(row, "vs_blocking") == exactly(1 - truth / 2));
    CHECK(value(row, "gain") == exactly(truth / 2));
    CHECK(value(row, "post_time") == exactly(20e-6 * (1 - truth)));
  }
}

TEST_CASE("progress only when polled: n polls buy back n / (n + 1)") {
  const auto rows = overlap_of({.latency = 20us, .progress = sim::Progress::when_polled},
                               {{"polls", "0,1,3"}, {"mode", "nonblocking"}});
  REQUIRE(rows.size() == 3);
  CHECK(value(rows[0], "overlap") == Approx(0).margin(1e-9));
  CHECK(value(rows[0], "wait_time") == exactly(20e-6));
  CHECK(value(rows[1], "overlap") == exactly(0.5));
  CHECK(value(rows[2], "overlap") == exactly(0.75));
  CHECK(verdict(rows) == "On sim it overlaps only when polled, with 1 poll at 8 bytes.");
}

TEST_CASE("a progress thread that takes the core is no overlap") {
  const auto rows = overlap_of({.latency = 20us, .progress = sim::Progress::takes_the_core},
                               {{"mode", "nonblocking"}});
  CHECK(value(only(rows), "overlap") == Approx(0).margin(1e-9));
  CHECK(value(only(rows), "wait_time") == exactly(0));
  CHECK(verdict(rows) == "On sim it hides at most 0% of the shorter time without polls.");
}

TEST_CASE("work is a multiple of the communication, or a duration") {
  const auto rows = overlap_of({.latency = 20us, .overlap = 0.25},
                               {{"work", "0.5x,100us"}, {"mode", "nonblocking"}});
  CHECK(value(rows.at(0), "work_time") == exactly(10e-6));
  CHECK(value(rows.at(0), "overlap") == exactly(0.5));
  CHECK(value(rows.at(1), "work_time") == exactly(100e-6));
  CHECK(value(rows.at(1), "overlap") == exactly(0.25));
}

TEST_CASE("only the chosen side computes") {
  const auto rows = overlap_of(
      {.latency = 20us}, {{"side", "target"}, {"op", "put,bcast,barrier"}, {"mode", "blocking"}});
  // Traffic that needs nothing of the target overlaps with its work even in blocking mode.
  CHECK(value(only(rows, {"put"}), "overlap") == exactly(1));
  const Row& bcast = only(rows, {"bcast"});
  CHECK(!bcast.per_rank.at(0).metrics.at("overlap").value);
  CHECK(bcast.per_rank.at(1).metrics.at("overlap").value.value() == Approx(0).margin(1e-9));
  CHECK(only(rows, {"barrier"}).status == Status::skipped);
  CHECK_THROWS_WITH(overlap_of({}, {{"side", "origin"}, {"op", "allreduce"}}),
                    says("takes only both"));
}

TEST_CASE("what is too short for the clock is not measurable, and the verdict starts above it") {
  const auto rows = overlap_of({.latency = 1ns, .bytes_per_ns = 1},
                               {{"sizes", "4,4K,8K"}, {"mode", "nonblocking"}});
  CHECK(rows.at(0).status == Status::ok);
  CHECK(std::isnan(value(rows.at(0), "overlap")));
  CHECK_THAT(text_of(rows.at(0).resolved, "not_measurable"), says("ten reads of the clock"));
  CHECK(verdict(rows) == "On sim it overlaps in the background at 4K and 8K bytes.");
}

TEST_CASE("a portable collective's later rounds need polls, and the verdict spares the fabric") {
  const auto rows =
      overlap_of({.latency = 20us}, {{"op", "allreduce"}, {"mode", "nonblocking"}}, 8);
  CHECK(value(only(rows), "overlap") == exactly(1.0 / 3));
  CHECK_THAT(verdict(rows), says("not the fabric's doing"));
}

TEST_CASE("only nonblocking code pays for polls, and its gain is over code that makes none") {
  const auto rows = overlap_of({.latency = 1us, .poll_cost = 100ns},
                               {{"polls", "0,99"}, {"work", "50us"}, {"samples", "6"}});
  REQUIRE(rows.size() == 4);
  const double blocking = value(rows[0], "time");
  CHECK(value(rows[2], "time") == exactly(blocking));
  CHECK(value(rows[2], "poll_time") == 0);
  CHECK(value(rows[3], "time") == exactly(50e-6 + 99 * 100e-9));
  const Metric& gain = rows[3].metrics.at("gain");
  CHECK(gain.value.value() == exactly(1 - 59.9e-6 / blocking));
  CHECK(gain.ci.value().high < 0);
  CHECK(gain.better == Better::higher);
}

TEST_CASE("the advice names the fewest polls that will do, and the microseconds at stake") {
  const Settings::Text options{{"work", "20us"}, {"samples", "6"}, {"polls", "0,3,9"}};
  CHECK_THAT(printed(overlap_of({.latency = 20us}, options)),
             says("On sim with 20us of work at 8 bytes: go nonblocking with no polls, which saves "
                  "20 us a step."));
  CHECK_THAT(
      printed(overlap_of({.latency = 20us, .progress = sim::Progress::when_polled}, options)),
      says("go nonblocking with 9 polls, which saves 18 us a step."));
  const std::string costly = printed(
      overlap_of({.poll_cost = 100ns}, {{"work", "50us"}, {"samples", "6"}, {"polls", "49,99"}}));
  CHECK_THAT(costly,
             says("stay blocking; nonblocking with 49 polls costs 3.") && says("total time in us"));
}

TEST_CASE("what cannot be told is never taken for a no") {
  auto rows = overlap_of({.latency = 20us, .overlap = 0}, {{"samples", "6"}});
  CHECK_THAT(printed(rows), says("stay blocking") && says("hides at most 0%"));
  rows.at(1).metrics.at("gain").ci = {-0.1, 0.2};
  rows.at(1).metrics.at("overlap").ci = {-0.1, 0.6};
  CHECK_THAT(printed(rows), says("not settled; nonblocking with no polls saves at most 10 us") &&
                                says("may or may not overlap") && !says("stay blocking"));
  rows.at(1).metrics.at("gain").ci = {-0.6, 0.02};
  CHECK_THAT(printed(rows), says("not settled") && !says("either mode"));
  rows.at(1).metrics.at("gain").ci = {-0.02, 0.02};
  CHECK_THAT(printed(rows), says("either mode will do"));
  CHECK_THAT(printed(overlap_of({.latency = 20us}, {{"sizes", "1K:8K"}})),
             says("work: not settled at 4 sizes."));
  CHECK_THAT(printed(overlap_of({.latency = 20us}, {})),
             says("too few samples") && !says("go nonblocking"));
  CHECK_THAT(printed(overlap_of({}, {{"mode", "nonblocking"}})), says("run both modes"));
  // Where the overlap is not measurable, the report says why, and still gives advice.
  CHECK_THAT(printed(overlap_of({.latency = 1ns}, {{"work", "50us"}, {"samples", "6"}})),
             says("n/m [sim; work=50us  8]: the operation alone takes under ten reads") &&
                 says("stay blocking") && !says("--sizes"));
}

TEST_CASE("for many sizes each has its advice, and the summary their stretches") {
  const auto rows = overlap_of({.latency = 10ns, .bytes_per_ns = 1},
                               {{"sizes", "8,16,32,8K,16K"}, {"work", "20us"}, {"samples", "6"}});
  CHECK_THAT(printed(rows),
             says("at 16 bytes: stay blocking") && says("at 16K bytes: go nonblocking"));
  CHECK_THAT(join(split(write_summary({.rows = rows}, standard_tests()), '\n'), " "),
             says("stay blocking from 8 to 32 bytes") &&
                 says("go nonblocking with no polls at 8K and 16K") && !says("at 16 bytes"));
}

TEST_CASE("work that came out far from what was asked gets a warning") {
  // The link is slow while the work is calibrated, and recovers.
  const auto with_slow_start = [](int transfers) {
    return overlap_of(
        {.latency = 20us, .slowness = [&](int, int) { return transfers-- > 0 ? 2.2 : 1.0; }},
        {{"mode", "nonblocking"}, {"samples", "40"}, {"iterations", "20"}});
  };
  const auto rows = with_slow_start(2000);
  CHECK(value(only(rows), "work_vs_asked") == Approx(2.2).epsilon(0.01));
  CHECK_THAT(join(texts_of(only(rows).warnings)), says("far from what --work asked"));
  CHECK_THAT(printed(rows), says("What looks wrong") && says("times the 1x asked for"));
  CHECK_THAT(printed(with_slow_start(0)), !says("far from"));
}

TEST_CASE("where the blocking control is off, neither mode has an overlap") {
  const auto overlaps_left = [](std::optional<double> control, const Settings::Text& options) {
    auto rows = overlap_of({.latency = 20us}, options);
    rows.at(0).metrics.at("overlap").value = control;
    standard_tests().find_test("overlap")->expand(rows, {});
    CHECK(rows.at(1).value("gain"));
    CHECK(rows.at(1).resolved.contains("not_measurable") == !rows.at(1).value("overlap"));
    return std::ranges::count_if(rows,
                                 [](const Row& row) { return row.value("overlap").has_value(); });
  };
  CHECK(overlaps_left(0.09, {}) == 2);
  CHECK(overlaps_left(0.12, {}) == 0);
  CHECK(overlaps_left(-0.12, {}) == 0);
  CHECK(overlaps_left(std::nullopt, {}) == 0);
  CHECK(overlaps_left(1, {{"side", "target"}}) == 2);
}

TEST_CASE("too few samples for an interval give the true overlap or none, whatever stalls them") {
  std::vector<double> overlaps;
  int not_measurable = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const sim::Model stalling{
        .latency = 20us, .slowness = [&](int, int) { return random() % 80 == 0 ? 500.0 : 1.0; }};
    const Row row = only(overlap_of(stalling, {{"mode", "nonblocking"},
                                               {"work", "20us"},
                                               {"samples", std::to_string(1 + seed % 3)},
                                               {"iterations", "8"}}));
    if (row.value("overlap")) {
      overlaps.push_back(value(row, "overlap"));
    } else {
      ++not_measurable;
    }
  }
  REQUIRE(overlaps.size() >= 10);
  for (const double overlap : overlaps) CHECK(overlap == exactly(1));
  CHECK(not_measurable >= 10);
  CHECK(!only(overlap_of({.latency = 20us}, {{"mode", "nonblocking"}, {"iterations", "1"}}))
             .value("overlap"));
}

}  // namespace wirelap::test
