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

/// Tells the params that a user chose from the labels that a test's plan adds, such as a link's
/// ends.
class ChosenParams {
 public:
  explicit ChosenParams(const Registry& registry)
      : registry_(registry), axes_(param_axes(registry)) {}

  /// `key` without its labels, and if `with_ranks` is false without the params that pick its ranks.
  /// A test that the registry lacks keeps all of its params.
  [[nodiscard]] CaseKey of(CaseKey key, bool with_ranks = true) const;

 private:
  const Registry& registry_;
  std::map<std::string, AnyAxis> axes_;
};

}  // namespace wirelap
