#include <algorithm>

#include "measure/policies.hpp"

namespace wirelap {

void take_tail(Batches& batches, ActiveCase& active, const Sampling& sampling) {
  CaseState& state = active.state;
  // p999 needs a thousand operations, and gets them unless they take very much longer than the cap.
  const auto batch = static_cast<double>(state.iterations);
  const double within_cap = batch * seconds(sampling.time) / state.cost;
  const double count = sampling.iterations
                           ? batch * static_cast<double>(state.own.at("time").size())
                           : std::max({within_cap, std::min(1000.0, 50 * within_cap), 10.0});
  std::vector<double> laps(batches.count_of_rank0(std::min(count, 1e7)), Reading::not_timed);
  if (state.lead_in > 0) batches.run(active, state.lead_in);
  batches.run(active, laps.size(), laps);
  std::ranges::sort(laps);
  for (const auto& [name, share] : sampling.percentiles) {
    const double slowest = batches.job().max(percentile(laps, share).value_or(Reading::not_timed));
    Metric& metric = state.extras[name] = {.unit = "s", .better = Better::lower};
    if (slowest != Reading::not_timed) metric.value = slowest;
  }
}

}  // namespace wirelap
