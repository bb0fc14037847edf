#include <wirelap/suites/patterns/latency.hpp>

#include "tests.hpp"

namespace wirelap {

Metrics detail::LatencyRig::report_rank(const Lanes& own) const {
  Metrics metrics = Rig::report_rank(own);
  if (operation_.info.shape == Shape::collective && operation_.info.sized) {
    metrics["time_with_barrier"] = time_metric(own[with_barrier_lane]);
    metrics["barrier_time"] = time_metric(own[barrier_lane]);
  }
  return metrics;
}

void detail::LatencyRig::report(const Lanes& slowest, const Lanes& /*mean*/, Row& row) const {
  if (operation_.info.shape != Shape::collective) return;
  row.metrics.merge(report_rank(slowest));
  if (site_.bytes > 0) row.metrics["bandwidth"] = per_second(payload(), row.metrics["time"], "B/s");
  note_slowest_rank(row);
}

Test latency_test() {
  View view{.panels = {{"time in us", side_by_side("time")},
                       {"percentiles in us, blocking", {}},
                       {"percentiles in us, nonblocking", {}}},
            .charts = {{Chart::curves, "time", "time"},
                       {Chart::curves, "bandwidth", "bandwidth"},
                       {Chart::ranks, "time in the call", "time", is_collective}},
            .noted = {"pairs", "across_hosts", "idle_ranks", "completion", "algorithm", "grid",
                      "bytes_per_call"},
            .findings = name_slowest_ranks};
  for (const char* name : {"p50", "p99", "p999", "max"}) {
    view.panels[1].columns.push_back({name, name, Mode::blocking});
    view.panels[2].columns.push_back({name, name, Mode::nonblocking});
  }
  return {.name = "latency",
          .summary = "One operation at a time; for send, half a round trip",
          .by_default = true,
          .options = pattern_options(
              {{"tail", "", "Add p50, p99, p999 and max from per-operation times"}}),
          .plan =
              [](const PlanRequest& request) {
                return plan_pattern(
                    request, [](const auto&) { return std::vector<Fields>(1); }, one_slot);
              },
          .view = view};
}

}  // namespace wirelap
