#include <algorithm>

#include "present/formats.hpp"
#include "results/context.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

TEST_CASE("the control plane and the results grow no faster than the ranks, up to 4,096",
          "[large]") {
  struct Load {
    double bytes, messages, results;
  };
  const auto load_of = [](int ranks) {
    sim::Fabric fabric(ranks, {.ranks_per_host = 64});
    const Registry registry = sim::registry_on(fabric);
    Results results;
    sim::run_job(fabric, [&](Job& job) {
      auto rows = measure(
          registry, job, "latency",
          briefly(
              {{"op", "allreduce"}, {"sizes", "8"}, {"mode", "blocking"}, {"iterations", "1"}}));
      const Context context = make_context(job, registry, {});
      if (job.rank() == 0) results = {context, std::move(rows), true};
    });
    REQUIRE(faults_of(results.rows) == "");
    REQUIRE(std::ssize(results.rows[0].per_rank) == ranks);
    return Load{static_cast<double>(std::ranges::max(fabric.control_bytes)),
                static_cast<double>(std::ranges::max(fabric.control_messages)),
                static_cast<double>(write_json(results).size())};
  };
  const Load small = load_of(256);
  const Load large = load_of(4096);
  // Of the busiest rank, for sixteen times the ranks.
  CHECK(large.bytes / small.bytes <= 16 * 1.1);
  CHECK(large.messages / small.messages <= 1.5);
  CHECK(large.results / small.results <= 16 * 1.1);
}

}  // namespace wirelap::test
