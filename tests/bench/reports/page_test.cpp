#include "files/folders.hpp"
#include "files/write.hpp"
#include "reports/formats.hpp"
#include "support/catch.hpp"
#include "support/measure.hpp"

namespace wirelap::test {

TEST_CASE("labels and host names stay text") {
  Results results = read_jobs(WIRELAP_SOURCE "/tests/formats/results-v1.json", {}).at(0).runs.at(0);
  results.context.run["label"] = "=1+1,\"<script>";
  results.context.ranks[0].host = "<img src=x>";
  const std::string page = write_html(results, {});
  CHECK_THAT(page, !says("<script") && !says("<img") && says("&#60;img src=x&#62;"));
  CHECK_THAT(write_csv({&results, 1}), says("\n\"'=1+1,\"\"<script>\",latency"));
}

TEST_CASE("a wide interval is printed as its two ends") {
  const auto table_with = [](Interval interval) {
    const Row row{.key = {.test = "latency", .op = "send", .backend = "mpi", .bytes = 8},
                  .metrics = {{"time", {"s", Better::lower, 2e-6, interval}}}};
    return write_table({.rows = {row}}, {});
  };
  CHECK_THAT(table_with({1.9e-6, 2.2e-6}), says("2.00  ±10%") && !says(".."));
  CHECK_THAT(table_with({1.9e-6, 322e-6}), says("2.00 1.90..322") && says("a..b: the ends"));
}

TEST_CASE("a ratio beside bandwidths is one of bandwidths, and beside times one of times") {
  const auto table_of_test = [](const char* test) {
    const auto row_with = [&](Mode mode, double time) {
      return Row{.key = {test, "send", "a", mode, 8},
                 .metrics = {{"time", {"s", Better::lower, time}},
                             {"bandwidth", {"B/s", Better::higher, 8 / time}}}};
    };
    Results results{.rows = {row_with(Mode::blocking, 4e-6), row_with(Mode::nonblocking, 1e-6)}};
    results.rows[1].metrics["vs_blocking"] = {.value = 0.25};
    return write_table(results, standard_tests());
  };
  CHECK_THAT(table_of_test("flood"),
             says(" 4.00\n") && !says("0.250") && says("above 1 is faster"));
  CHECK_THAT(table_of_test("latency"), says(" 0.250\n") && says("above 1 is slower") &&
                                           says("send: half a round trip in us"));
}

}  // namespace wirelap::test
