#pragma once

#include <span>
#include <wirelap/results/row.hpp>

namespace wirelap {

/// `values` must not be empty.
double mean_of(std::span<const double> values);

/// Student's interval for the mean of at least two independent values. `outside` is the chance that
/// the mean lies beyond one given end, so the default gives a 95% interval.
Interval mean_interval(std::span<const double> values, double outside = 0.025);

}  // namespace wirelap
