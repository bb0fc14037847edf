#pragma once

// Finds where series change their level for good. docs/reference/trend.md has the method.

#include <span>
#include <vector>

namespace wirelap {

/// A case's figures as logarithms, with the sign that makes more worse.
struct CostSeries {
  std::vector<std::size_t> occasions{};  ///< Ascending. Series that share one share its noise.
  std::vector<double> costs{};
};

/// No noise that has been seen keeps figures this many times apart.
inline constexpr double beyond_noise = 10;

/// How much more the costs of `after` are: the median of all differences between the two sides.
/// Unlike the difference of their medians, it holds where each side has two levels of speed.
double shift_between(std::span<const double> before, std::span<const double> after);

/// For each series, the indices at which a new level starts, in order. Neighbouring levels lie
/// more than `least_shift` apart. The chance of any false change is bounded for all series
/// together.
std::vector<std::vector<std::size_t>> find_changes(std::span<const CostSeries> all,
                                                   double least_shift);

}  // namespace wirelap
