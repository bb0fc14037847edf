#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>
#include <wirelap/results/row.hpp>
#include <wirelap/results/series.hpp>

namespace wirelap {

/// `values` must not be empty.
double median(std::span<const double> values);

/// Whether the passes differ by no more than chance. False if there are several, and they average
/// under two values each, which is too few to show it.
bool passes_agree(const Series& values);
/// A distribution-free 95% interval for the median, widened if neighbouring values are correlated.
/// If the passes disagree, each pass counts as one value. Returns nothing for under six values.
std::optional<Interval> median_interval(const Series& values);

/// The nearest-rank percentile of sorted values, or nothing if too few lie beyond it to place it.
std::optional<double> percentile(std::span<const double> sorted, double share);

/// The median, its interval and the mean. All are absent if `values` is empty or one is not finite.
Metric summarize(const Series& values, std::string unit, Better better);

inline Metric time_metric(const Series& seconds) { return summarize(seconds, "s", Better::lower); }

/// `amount` per `time`, as a bandwidth or a rate.
Metric per_second(double amount, const Metric& time, std::string unit);

/// The median of `numerators[i] / denominators[i]`, for paired samples.
Metric ratio_metric(const Series& numerators, std::span<const double> denominators);

}  // namespace wirelap
