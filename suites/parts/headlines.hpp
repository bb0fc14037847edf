#pragma once

// The figures that stand for a whole series in the summary. Each comes from the better mode.

#include <wirelap/results/view.hpp>

#include "plan/row_series.hpp"

namespace wirelap::detail {

inline constexpr const char* of_better_mode = "each in its better mode";

/// Returns the row whose `metric` is best at the worse end of its interval, so that one lucky
/// figure among many does not win. Returns null if no row has the metric.
const Row* surely_best(Rows rows, const std::string& metric);

/// Each series' time at 8 bytes, or else at its smallest size.
std::vector<Headline> small_message_times(std::span<const RowSeries> all);

/// Each series' peak bandwidth, under `heading`, and the sizes between which it reaches half that.
std::vector<Headline> peak_bandwidths(std::span<const RowSeries> all, const std::string& heading);

std::vector<Headline> peak_rates(std::span<const RowSeries> all);

/// Each series' peak of `metric`, which is a bandwidth, and the size at which it occurs.
std::vector<Headline> highest(std::span<const RowSeries> all, const std::string& metric,
                              const std::string& heading);

}  // namespace wirelap::detail
