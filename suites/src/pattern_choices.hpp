#pragma once

#include <wirelap/measure/registry.hpp>
#include <wirelap/suites/operation.hpp>
#include <wirelap/text/units.hpp>

namespace wirelap {

/// The options of all patterns, read and checked whether or not an operation needs them.
struct PatternChoices {
  /// Throws `UsageError`.
  explicit PatternChoices(const PlanRequest& request);

  [[nodiscard]] std::string type_for(const OperationInfo& info) const;
  /// Those that the operation takes, where they differ from their defaults.
  [[nodiscard]] Fields params_for(const OperationInfo& info) const;
  [[nodiscard]] bool asks_for(const std::string& algorithm) const;

  std::vector<Size> sizes;
  std::optional<std::string> pairs;
  bool local = false;
  bool persistent = false;
  std::optional<std::string> type;
  std::string sync, memory;
  std::uint64_t dimensions = 0, partitions = 0;
  Value root;
  std::vector<std::string> algorithms;

 private:
  void refuse_contradictions() const;
};

}  // namespace wirelap
