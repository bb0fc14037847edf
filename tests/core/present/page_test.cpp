#include "present/formats.hpp"
#include "results/folders.hpp"
#include "support/catch.hpp"

namespace wirelap::test {

TEST_CASE("labels and host names stay text") {
  Results results =
      read_jobs(WIRELAP_SOURCE "/tests/released/results-v1.json", {}).at(0).runs.at(0);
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

}  // namespace wirelap::test
