#include "files/vocabulary.hpp"

#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "results/many_ranks.hpp"

namespace wirelap {

std::string MetricUnits::name_for(const std::string& written, const std::string& test) const {
  return written.size() == 1 && capitals.contains({test, written}) ? written : lower_case(written);
}

MetricUnits metric_units(const Registry& registry) {
  // These metrics are the sampler's own, or common to most tests.
  MetricUnits units{.by_name = {{"time", "s"},
                                {"rank_mean_time", "s"},
                                {"worst_time", "s"},
                                {"stop_share", "1"},
                                {"vs_blocking", "1"},
                                {"vs_host", "1"},
                                {"bandwidth", "B/s"},
                                {"rate", "1/s"}}};
  for (const auto& [name, share] : Sampling().percentiles) units.by_name[name] = "s";
  for (const auto& [name, share] : rank_quantiles) units.by_name[name] = "s";
  for (const BackendFamily& family : registry.families()) {
    if (family.is_reference) units.by_name["vs_" + family.name] = "1";
  }
  for (const Test& test : registry.tests()) {
    units.by_name.insert(test.units.begin(), test.units.end());
    for (const auto& [name, unit] : test.units) {
      if (name.size() == 1 && name != lower_case(name)) units.capitals.emplace(test.name, name);
    }
  }
  return units;
}

std::vector<AnyFact> declared_facts(const Registry& registry) {
  std::vector<AnyFact> all(facts::of_rows.begin(), facts::of_rows.end());
  const auto add = [&](const auto& own) {
    all.insert(all.end(), own.facts.begin(), own.facts.end());
  };
  for (const Test& test : registry.tests()) add(test);
  for (const BackendFamily& family : registry.families()) add(family);
  return all;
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

CaseKey ChosenParams::of(CaseKey key, bool with_ranks) const {
  if (registry_.find_test(key.test) == nullptr) return key;
  std::erase_if(key.params, [&](const auto& param) {
    if (param.first == axes::verify_all.name) return false;  // The one setting that is a param.
    const auto axis = axes_.find(param.first);
    return axis == axes_.end() || axis->second.kind == AxisKind::label ||
           (axis->second.picks_ranks && !with_ranks);
  });
  return key;
}

}  // namespace wirelap
