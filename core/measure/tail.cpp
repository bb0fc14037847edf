#include <algorithm>
#include <wirelap/transport/pages.hpp>

#include "measure/policies.hpp"

namespace wirelap {
namespace {

/// How many operations to time singly. p999 needs a thousand, and gets them unless they take very
/// much longer than the time cap.
double laps_wanted(const CaseState& state, const Sampling& sampling) {
  const auto batch = static_cast<double>(state.iterations);
  if (sampling.iterations) return batch * static_cast<double>(state.rounds);
  const double within_cap = batch * seconds(sampling.time) / state.cost;
  return std::max({within_cap, std::min(1000.0, 50 * within_cap), 10.0});
}

}  // namespace

void take_tail(Batches& batches, ActiveCase& active, const Sampling& sampling, Pass pass) {
  CaseState& state = active.state;
  if (state.laps == 0)
    state.laps = batches.count_of_rank0(std::min(laps_wanted(state, sampling), 1e7));
  Series laps(round_up(pass.share_of(state.laps), active.traits().step), Reading::not_timed);
  if (laps.empty()) return;
  const std::size_t seen = fill_for_batch(batches, active, laps.size());
  if (state.lead_in > 0) batches.run(active, state.lead_in);
  batches.run(active, laps.size(), laps);
  if (seen > 0) batches.check(active, seen);
  if (sampling.tail_of_mean) laps = mean_over_timed_ranks(batches.job(), laps);
  // Every case keeps its laps until the last pass. Clocks tick, so few of them are distinct.
  for (const double lap : laps) ++state.lap_counts[lap];
  laps.clear();
  for (const auto& [lap, count] : state.lap_counts) laps.insert(laps.end(), count, lap);
  for (const auto& [name, share] : sampling.percentiles) {
    const double slowest = batches.job().max(percentile(laps, share).value_or(Reading::not_timed));
    Metric& metric = state.extras[name] = {.unit = "s", .better = Better::lower};
    if (slowest != Reading::not_timed) metric.value = slowest;
  }
}

}  // namespace wirelap
