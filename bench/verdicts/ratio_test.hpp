#pragma once

// How much longer one side takes than the other, from each launch's time. All of it is worked out
// on logarithms, so that a mean is a geometric one and a difference is a ratio.

#include <cmath>
#include <span>
#include <wirelap/results/row.hpp>

namespace wirelap {

struct RatioEstimate {
  double base = 0;  ///< The mean logarithm of each side.
  double next = 0;
  double variance = 0;      ///< Of their difference.
  double freedom = 0;       ///< Its degrees; 0 where there are too few launches for an interval.
  std::size_t trimmed = 0;  ///< Rounds that are left out at each end.
  /// It is the narrowest of so many estimates, and its interval and p-value allow for that choice.
  double choices = 1;

  [[nodiscard]] double ratio() const { return std::exp(next - base); }
  /// 95%, of the ratio. It needs `freedom`, as `p_value` does.
  [[nodiscard]] Interval interval() const;
  /// Of "the ratio is within `threshold` of 1".
  [[nodiscard]] double p_value(double threshold) const;
};

/// Welch's estimate, for launches that have nothing to do with each other.
RatioEstimate estimate_unpaired(std::span<const double> base, std::span<const double> next);

/// For launches that ran back to back, and stand at the same place in both lists. A jump in speed
/// that falls between the two spoils their ratio. So where that narrows the interval, the rounds
/// with the highest and the lowest ratios are left out of both means: Yuen's trimmed estimate.
RatioEstimate estimate_paired(std::span<const double> base, std::span<const double> next);

}  // namespace wirelap
