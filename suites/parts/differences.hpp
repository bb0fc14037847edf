#pragma once

// Sentences that say which of two things is faster, and at which sizes. A difference counts only if
// its interval lies wholly beyond 10%, and two things are equal only if it lies wholly within 10%.

#include <wirelap/results/view.hpp>

#include "plan/row_series.hpp"

namespace wirelap::detail {

/// Describes the ratio `metric` of `rows`, as in "1.2 to 1.9 times slower from 1 to 16K bytes". A
/// claim about a size must hold for all its rows. `inverted` takes the ratio's reciprocal, and
/// `other` adds "than OTHER". Returns an empty string if no row has the metric. Where the rows were
/// timed between barriers, `section` must have the rows that the ratios are over.
std::string difference_in_words(Rows rows, const std::string& metric, bool inverted = false,
                                const std::string& other = "", Rows section = {});

/// Compares the reference back end with each other one, device memory with host memory, and
/// nonblocking with blocking.
std::vector<Answer> compare_series(std::span<const RowSeries> all, Rows section = {});

/// Tells which of the series of `--mpi-algorithm` are faster than the library's own choice.
std::vector<Answer> compare_forced(std::span<const RowSeries> forced, Rows section);

/// Reports a ratio that shows a difference in the calls which is none with their barriers.
std::vector<Answer> waiting_in_barrier(Rows section);

/// Reports each series whose intervals show that `metric` falls as the size grows, which neither a
/// time nor a bandwidth should.
std::vector<Answer> falls_with_size(std::span<const RowSeries> all, const std::string& metric);

}  // namespace wirelap::detail
