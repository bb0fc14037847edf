#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

TEST_CASE("congestion has an impact only where the fabric is shared") {
  const int ranks = GENERATE(4, 7);
  const auto rows_on = [&](bool shared) {
    return sim::measure(ranks, {.bytes_per_ns = 1, .one_backbone = shared, .buffers = false},
                        "congestion", briefly({{"load-size", "10K"}, {"iterations", "50"}}));
  };
  for (const bool shared : {false, true}) {
    const auto rows = rows_on(shared);
    CHECK(faults_of(rows) == "");
    CHECK(rows.size() == 2 * 3 * 2);
    int under_load = 0;
    for (const Row& row : rows) {
      if (text_of(row.key.params, "load") == "none") continue;
      ++under_load;
      CAPTURE(row.key.text(), shared);
      for (const char* metric : {"impact", "impact_p99"})
        CHECK((shared ? value(row, metric) > 3 : value(row, metric) == exactly(1)));
    }
    CHECK(under_load > 0);
  }
  CHECK_THAT(sim::measure(3, {}, "congestion", {}).at(0).reason, says("needs four ranks"));
}

}  // namespace wirelap::test
