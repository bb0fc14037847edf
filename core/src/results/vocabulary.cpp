#include "results/vocabulary.hpp"

namespace wirelap {

MetricUnits metric_units(const Registry& registry) {
  // The sampler's own, and those that most tests have.
  MetricUnits units{{"time", "s"},       {"rank_mean_time", "s"}, {"worst_time", "s"},
                    {"stop_share", "1"}, {"vs_blocking", "1"},    {"bandwidth", "B/s"},
                    {"rate", "1/s"}};
  for (const auto& [name, share] : Sampling().percentiles) units[name] = "s";
  for (const BackendFamily& family : registry.families()) {
    if (family.is_reference) units["vs_" + family.name] = "1";
  }
  for (const Test& test : registry.tests()) units.insert(test.units.begin(), test.units.end());
  return units;
}

std::map<std::string, AnyAxis> param_axes(const Registry& registry) {
  std::map<std::string, AnyAxis> found{{axes::wait.name, axes::wait}};
  const auto add = [&](const std::vector<AnyAxis>& some) {
    for (const AnyAxis& axis : some) {
      if (axis.kind != AxisKind::setting && axis.in_params) found.emplace(axis.name, axis);
    }
  };
  for (const Test& test : registry.tests()) add(test.axes);
  for (const BackendFamily& family : registry.families()) add(family.axes);
  return found;
}

}  // namespace wirelap
