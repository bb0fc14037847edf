#pragma once

// The verdict on one case of a comparison, from each launch's figure.

#include <optional>
#include <vector>

#include "verdicts/compare.hpp"

namespace wirelap {

/// A case's figures on both sides, each as the logarithm of a cost: higher is worse.
struct Costs {
  std::vector<double> base;
  std::vector<double> next;
  bool is_paired = false;  ///< `base[i]` and `next[i]` ran back to back.
};

/// Sets the ratio of `result` with its interval and its rounds, and a verdict if that needs no
/// test. Returns the p-value of a difference beyond `threshold`, if there is one to test.
std::optional<double> weigh(const Costs& costs, double threshold, CaseComparison& result);

}  // namespace wirelap
