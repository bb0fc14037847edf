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
};

/// Sets the ratio of `result` with its interval, and a verdict if that needs no test. Returns the
/// p-value of a difference beyond `threshold`, if there is one to test. In `rounds`, `base[i]` and
/// `next[i]` ran back to back. It is empty if the sides are not paired.
std::optional<double> weigh(const Costs& all, const Costs& rounds, double threshold,
                            CaseComparison& result);

}  // namespace wirelap
