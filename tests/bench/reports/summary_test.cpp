#include <algorithm>
#include <sstream>

#include "base/words.hpp"
#include "reports/formats.hpp"
#include "support/catch.hpp"
#include "support/measure.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

using namespace std::chrono_literals;

/// Returns the summary of `rows` on one line, with single spaces.
std::string summary_in_a_line(std::vector<Row> rows) {
  std::vector<std::string> words;
  for (const std::string& line :
       split(write_summary({.rows = std::move(rows)}, standard_tests()), '\n')) {
    for (const std::string& word : split(line, ' ')) {
      if (!word.empty()) words.push_back(word);
    }
  }
  return join(words, " ");
}

Metric around(double value, double spread, const char* unit = "1",
              Better better = Better::neither) {
  return {unit, better, value, Interval{value / spread, value * spread}};
}

/// Returns a row for each of `values`, with that value as `metric`. Their sizes double from 8.
std::vector<Row> sweep_of(const char* test, const char* metric, const std::vector<Metric>& values) {
  std::vector<Row> rows;
  for (std::uint64_t bytes = 8; const Metric& own : values) {
    rows.push_back(
        {.key = {test, "send", "a", Mode::nonblocking, bytes}, .metrics = {{metric, own}}});
    bytes *= 2;
  }
  return rows;
}

std::string of_bandwidths(const std::vector<double>& megabytes, double spread = 1.02) {
  std::vector<Metric> metrics;
  for (const double own : megabytes)
    metrics.push_back(around(1e6 * own, spread, "B/s", Better::higher));
  return summary_in_a_line(sweep_of("flood", "bandwidth", metrics));
}

std::string of_ratios(const std::vector<Metric>& ratios) {
  return summary_in_a_line(sweep_of("latency", "vs_blocking", ratios));
}

}  // namespace

TEST_CASE("the summary gives a known link's latency, peak and half-peak size") {
  const sim::Model link{.latency = 2us, .bytes_per_ns = 1};
  const Settings::Text options{{"op", "send"},
                               {"sizes", "8:256K"},
                               {"mode", "blocking"},
                               {"samples", "6"},
                               {"iterations", "64"}};
  std::vector<Row> rows = sim::measure(2, link, "latency", options);
  std::ranges::move(sim::measure(2, link, "flood", options), std::back_inserter(rows));
  // Each blocking send takes 2 us and a nanosecond a byte, so half the peak lies at 2000 bytes.
  CHECK_THAT(summary_in_a_line(rows),
             says("latency at 8 B, us peak MB/s half of it at peak million/s "
                  "send on sim 2.01 ±0% 992 ±0% 1K..2K 0.490 ±0%") &&
                 says("half a round trip") && !says("falls"));
}

TEST_CASE("a bandwidth that still rises has no peak to take half of") {
  CHECK_THAT(of_bandwidths({10, 20, 40}), says("40.0 ±2% at 32 no plateau"));
  CHECK_THAT(of_bandwidths({10, 45, 90, 100}), says("16..32"));
  std::vector<Row> close =
      sweep_of("flood", "bandwidth",
               {around(1e6, 1.02, "B/s", Better::higher), around(6e6, 1.02, "B/s", Better::higher),
                around(6.5e6, 1.02, "B/s", Better::higher)});
  close[1].key.bytes = 30;
  CHECK_THAT(summary_in_a_line(close), says("no plateau"));
  // If a size's interval includes half the peak, the reported range widens to include that size.
  CHECK_THAT(of_bandwidths({10, 45, 90, 100}, 1.1), says("8..32"));
}

TEST_CASE("figures with wide intervals continue in a further table, within the page") {
  const Metric wide = around(12e9, 3, "B/s", Better::higher);
  Results results{.rows = sweep_of("flood", "bandwidth", {wide})};
  results.rows[0].metrics["rate"] = around(1.5e6, 3, "1/s", Better::higher);
  results.rows[0].key.bytes = 4096;
  results.rows.push_back(sweep_of("latency", "time", {around(3e-7, 3, "s")}).at(0));
  for (Row& row : results.rows) row.key.backend = "ofi:shm";
  const std::string summary = write_summary(results, standard_tests());
  CAPTURE(summary);
  std::istringstream lines(summary);
  for (std::string line; std::getline(lines, line);) CHECK(width_of(line) <= 100);
  CHECK_THAT(summary, says("12000 (4000..36000) at 4K") && says("Figures, continued:\n") &&
                          says("1.5 (0.50..4.5) at 4K"));
}

TEST_CASE("only a fall that the intervals show looks wrong") {
  CHECK_THAT(of_bandwidths({10, 100, 80, 40}),
             says("looks wrong: flood send: nonblocking bandwidth on a falls by 2.4 to 2.7 times "
                  "from 16 to 64 bytes."));
  CHECK_THAT(of_bandwidths({10, 100, 80, 40}, 1.5), !says("falls"));
  CHECK_THAT(of_bandwidths({10, 100, 90, 85}), !says("falls"));
}

TEST_CASE("a difference needs an interval, and so does the lack of one") {
  const Metric same = around(1, 1.02);
  const Metric slower = around(2, 1.05);
  const Metric wide = around(2, 3);
  CHECK_THAT(of_ratios({slower, slower, slower, same, around(0.5, 1.01)}),
             says("nonblocking on a is 1.9 to 2.1 times slower from 8 to 32 bytes, 1.9 to 2.1 "
                  "times faster at 128."));
  std::vector<Row> with_gap = sweep_of("latency", "vs_blocking", {slower, slower, slower});
  with_gap[1].status = Status::skipped;
  with_gap[1].metrics.clear();
  CHECK_THAT(summary_in_a_line(with_gap),
             says("slower at 8 bytes, 1.9 to 2.1 times slower at 32."));
  CHECK_THAT(of_ratios({same, same}), says("is within 10%."));
  CHECK_THAT(of_ratios({same, wide, same}),
             says("is within 10% at 2 of 3 sizes.") && !says("slower"));
  CHECK_THAT(of_ratios({same, wide, wide}), says("is not settled at most sizes."));
  CHECK_THAT(of_ratios({wide, {.value = 1}, {.value = 3}}),
             says("is not settled.") && !says("within"));
  CHECK_THAT(of_ratios({same, same, around(1.2, 1.02), same}), !says("slower"));
  CHECK_THAT(of_ratios({around(40, 1.05), around(10, 1.05), slower}),
             says("38 to 42 times slower at 8 bytes, falling to 1.9 to 2.1 at 32."));
}

TEST_CASE("a back end is called faster only where both modes agree") {
  std::vector<Row> rows = sweep_of("latency", "vs_ref", {around(2, 1.01), around(2, 1.01)});
  for (Row& row : sweep_of("latency", "vs_ref", {around(2, 1.01), around(0.5, 1.01)})) {
    row.key.mode = Mode::blocking;
    rows.push_back(row);
  }
  rows.push_back({.key = {"latency", "send", "ref", Mode::blocking, 8}});
  CHECK_THAT(summary_in_a_line(rows), says("ref is 1.9 to 2.1 times faster than a at 8 bytes."));
  std::erase_if(rows, [](const Row& row) { return row.key.bytes == 8 && row.key.backend == "a"; });
  CHECK_THAT(summary_in_a_line(rows), says("times faster than a at 16 bytes when nonblocking; 1.9 "
                                           "to 2.1 times slower at 16 bytes when blocking."));
}

TEST_CASE("a rank is named as the slowest only if it surely is, among more than two") {
  const auto of_ranks = [](const std::vector<double>& times) {
    Row row{.key = {"latency", "bcast", "a", Mode::blocking, 8},
            .resolved = {{"algorithm", "native"}}};
    for (int rank = 0; const double time : times)
      row.per_rank.push_back({rank++, {{"time", around(time, 1.05)}}});
    return summary_in_a_line({row});
  };
  CHECK_THAT(of_ranks({1, 2, 1}), says("rank 1 takes over 10% longer than any other"));
  CHECK_THAT(of_ranks({1, 1.15, 1}), !says("rank 1"));
  CHECK_THAT(of_ranks({1, 2}), !says("rank 1"));
}

TEST_CASE("a summary has at most 40 lines, puts failures first, and tells what it left out") {
  for (const int operations : {1, 7, 300}) {
    Results results;
    results.context.ranks.emplace_back().host = std::string(5000, 'h');
    for (int op = 0; op < operations; ++op) {
      for (Row& row :
           sweep_of("latency", "time", {around(9e-6, 1.1, "s"), around(1e-6, 1.1, "s")})) {
        row.key.op = "op" + std::to_string(op);
        row.metrics["vs_blocking"] = around(2, 1.05);
        results.rows.push_back(row);
      }
    }
    results.rows.push_back({.key = {"flood", "put", "a", Mode::blocking, 8},
                            .status = Status::failed,
                            .reason = join(std::vector<std::string>(3000, "it broke\n"), " ")});
    const std::string summary = write_summary(results, standard_tests());
    CAPTURE(summary);
    CHECK(std::ranges::count(summary, '\n') <= 40);
    CHECK_THAT(summary, says(":\n  flood put: FAILED [a; 8]: it broke") && says("1 failed"));
    CHECK((summary.find("of 300; see the tables") != std::string::npos) == (operations == 300));
    CHECK(write_table(results, standard_tests()).ends_with(summary));
  }
}

}  // namespace wirelap::test
