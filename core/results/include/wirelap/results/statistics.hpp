#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>
#include <wirelap/results/row.hpp>
#include <wirelap/results/series.hpp>

namespace wirelap {

/// Of at least one value.
double median(std::span<const double> values);

/// Whether the passes differ no more than chance would have their values do. With under two values
/// in each, that cannot be shown.
bool passes_agree(const Series& values);
/// A distribution-free 95% interval for the median, widened where neighbouring values are
/// correlated. Where the passes disagree, each counts as one value. There is none below six values.
std::optional<Interval> median_interval(const Series& values);

/// The nearest-rank percentile of sorted values, or nothing if too few lie beyond it to place it.
std::optional<double> percentile(std::span<const double> sorted, double share);

/// The median, its interval and the mean. Null if there are no values or one is not finite.
Metric summarize(const Series& values, std::string unit, Better better);

inline Metric time_metric(const Series& seconds) { return summarize(seconds, "s", Better::lower); }

/// `amount` per `time`, as a bandwidth or a rate.
Metric per_second(double amount, const Metric& time, std::string unit);

/// From paired samples: the median of `numerators[i] / denominators[i]`.
Metric ratio_metric(const Series& numerators, std::span<const double> denominators);

}  // namespace wirelap
