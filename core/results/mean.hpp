#pragma once

#include <span>
#include <wirelap/results/row.hpp>

namespace wirelap {

/// `values` must not be empty.
double mean_of(std::span<const double> values);

/// Student's 95% interval for the mean of at least two independent values.
Interval mean_interval(std::span<const double> values);

}  // namespace wirelap
