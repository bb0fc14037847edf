#include "support/scale.hpp"

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "results/many_ranks.hpp"
#include "support/catch.hpp"

namespace wirelap::test {

TEST_CASE("the control plane and the results grow no faster than the ranks, up to 4,096",
          "[large]") {
  const auto load = [](int ranks) {
    return load_of(ranks, {.ranks_per_host = 64}, "latency",
                   {{"op", "allreduce"}, {"sizes", "8"}, {"groups", "rail"}});
  };
  const JobLoad small = load(256);
  const JobLoad large = load(4096);
  CHECK(faults_of(large.results.rows) == "");
  CHECK(small.results.rows.at(0).per_rank.size() == 256);
  CHECK(large.results.rows.at(0).per_rank.size() < 50);
  // The large job has sixteen times the ranks of the small one.
  CHECK(large.control_bytes / small.control_bytes <= 16 * 1.1);
  CHECK(large.control_messages / small.control_messages <= 1.5);
  CHECK(large.set_up / small.set_up <= 1.6);
  CHECK(large.file / small.file <= 4);
}

TEST_CASE("rounds of links and random pairs grow no faster than the hosts", "[large]") {
  const auto [test, options] = GENERATE(
      std::pair{"links", Settings::Text{{"op", "latency"}, {"rounds", "2"}}},
      std::pair{"stress",
                Settings::Text{{"partners", "random-pairs"}, {"patterns", "2"}, {"sizes", "8"}}});
  const JobLoad small = load_of(64, {.ranks_per_host = 1}, test, options);
  const JobLoad large = load_of(512, {.ranks_per_host = 1}, test, options);
  CHECK(faults_of(large.results.rows) == "");
  CHECK(large.control_bytes / small.control_bytes <= 8 * 1.2);
  CHECK(large.control_messages / small.control_messages <= 1.6);
  CHECK(large.file / small.file <= 8 * 1.1);
}

TEST_CASE("beyond 256 ranks, a row keeps the outliers and the quantiles") {
  Row row;
  for (int rank = 0; rank <= 1000; ++rank) {
    // The times are 0 to 1000, on shuffled ranks. One rank is an outlier in a second metric.
    const double time = rank;
    row.per_rank.push_back(
        {rank * 3 % 1001,
         {{"time", {.value = time}}, {"other", {.value = rank == 77 ? 9.0 : 1.0}}}});
  }
  shorten_per_rank(row);
  CHECK(facts::ranks_timed.find(row.resolved) == 1001U);
  for (const auto& [name, share] : rank_quantiles) CHECK(value(row, name) == exactly(1000 * share));
  std::vector<double> kept;
  for (const RankMetrics& own : row.per_rank) kept.push_back(own.metrics.at("time").value.value());
  std::vector<double> wanted{0, 77, 250, 500, 750};
  for (int time = 969; time <= 1000; ++time) wanted.push_back(time);
  CHECK(kept == wanted);
}

}  // namespace wirelap::test
