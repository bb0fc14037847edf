#pragma once

// What the names in a results file mean, as the registry's tests and back ends declare them.

#include <map>
#include <set>
#include <string>
#include <wirelap/plan/registry.hpp>

namespace wirelap {

struct MetricUnits {
  /// The metric that a file means by `written`, in a row of `test`. Letter case counts only in
  /// the test's symbols of one letter, where G is not g.
  [[nodiscard]] std::string name_for(const std::string& written, const std::string& test) const;

  std::map<std::string, std::string> by_name{};
  /// The pairs of a test and a metric whose name is one capital letter, as in {"model", "G"}.
  std::set<std::pair<std::string, std::string>> capitals{};
};

MetricUnits metric_units(const Registry& registry);

/// The facts of rows that core, the tests and the back ends list.
std::vector<AnyFact> declared_facts(const Registry& registry);

/// The axes whose values may stand in a row's `params`, by name.
std::map<std::string, AnyAxis> param_axes(const Registry& registry);

}  // namespace wirelap
