#pragma once

// Which of two things is faster, and where. Only an interval that lies wholly beyond 10% shows a
// difference, and only one that lies wholly within 10% shows that there is none.

#include <wirelap/results/view.hpp>

#include "plan/row_series.hpp"

namespace wirelap::detail {

/// From the paired ratio `metric` of `rows`, as in "1.2 to 1.9 times slower from 1 to 16K bytes".
/// Rows of one size must agree. With `inverted`, it speaks of the ratio's other side. `other` is
/// what the words compare with, if they are to name it. Empty if no row has the metric.
std::string difference_in_words(Rows rows, const std::string& metric, bool inverted = false,
                                const std::string& other = "");

/// The reference back end against each other one, device against host memory, and
/// nonblocking against blocking.
std::vector<Answer> compare_series(std::span<const RowSeries> all);

/// Where `metric` surely falls as the size grows, which neither a time nor a bandwidth should.
std::vector<Answer> falls_with_size(std::span<const RowSeries> all, const std::string& metric);

}  // namespace wirelap::detail
