#pragma once

// How much longer one side takes than the other, from each launch's time. All of it is worked out
// on logarithms, so that a mean is a geometric one and a difference is a ratio.

#include <span>
#include <wirelap/results/row.hpp>

namespace wirelap {

struct RatioEstimate {
  double base = 0;  ///< The mean logarithm of each side.
  double next = 0;
  double variance = 0;  ///< Of their difference.
  double freedom = 0;   ///< Its degrees; 0 where there are too few launches for an interval.

  /// 95%, of the ratio. It needs `freedom`, as `p_value` does.
  [[nodiscard]] Interval interval() const;
  /// Of "the ratio is within `threshold` of 1".
  [[nodiscard]] double p_value(double threshold) const;
};

/// Welch's estimate, for launches that have nothing to do with each other.
RatioEstimate estimate_unpaired(std::span<const double> base, std::span<const double> next);

/// For launches that ran back to back, and stand at the same place in both lists. A change of speed
/// that falls between the two spoils their ratio, so the rounds with the highest and the lowest
/// ratios are left out of both means: Yuen's trimmed estimate.
RatioEstimate estimate_paired(std::span<const double> base, std::span<const double> next);

/// How many of so many rounds that leaves out at each end.
std::size_t rounds_trimmed(std::size_t rounds);

}  // namespace wirelap
