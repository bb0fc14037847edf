#pragma once

// How much longer one side takes than the other, from each launch's time. All of it is worked out
// on logarithms, so that a mean is a geometric one and a difference is a ratio.

#include <cmath>
#include <span>
#include <wirelap/results/row.hpp>

namespace wirelap {

struct RatioEstimate {
  double base = 0;  ///< Like `next`, the mean logarithm of that side's times.
  double next = 0;
  double variance = 0;      ///< The variance of `next - base`.
  double freedom = 0;       ///< Degrees of freedom; 0 if too few launches for an interval.
  std::size_t trimmed = 0;  ///< Rounds that are left out at each end.
  /// The number of estimates that this is the narrowest of. `interval` and `p_value` allow for it.
  double choices = 1;

  [[nodiscard]] double ratio() const { return std::exp(next - base); }
  /// The 95% interval of the ratio. Needs `freedom > 0`, as `p_value` does.
  [[nodiscard]] Interval interval() const;
  /// The p-value of the hypothesis that the ratio is within `threshold` of 1.
  [[nodiscard]] double p_value(double threshold) const;
};

/// Welch's estimate, for independent launches. A side with one launch is taken to vary as the
/// other.
RatioEstimate estimate_unpaired(std::span<const double> base, std::span<const double> next);

/// The estimate for rounds: `base[i]` and `next[i]` ran back to back. A jump in speed between the
/// two distorts their ratio, so the rounds with the highest and lowest ratios are left out of both
/// means (Yuen's trimmed estimate) if that narrows the interval.
RatioEstimate estimate_paired(std::span<const double> base, std::span<const double> next);
/// The estimate from all of those rounds.
RatioEstimate estimate_untrimmed(std::span<const double> base, std::span<const double> next);

}  // namespace wirelap
