#pragma once

// What the search, the fit and the view share: the measured rows, grouped by link and by trial.

#include <algorithm>

#include "test.hpp"

namespace wirelap::detail::model_test {

/// A step is sure if its whole interval is above this ratio, or below its inverse.
inline constexpr double least_sure = 1.1;

using TrialRows = std::vector<const Row*>;

/// Groups `rows` by link, and then by trial. A link's first trial is its curve, and a trial's rows
/// are in order of size.
std::vector<std::vector<TrialRows>> trials_by_link(std::span<const Row> rows);

Participants participants(const Row& row, const Placement& placement);

inline Purpose purpose_of(const Row& row) { return purpose.find(row).value_or(Purpose::curve); }
inline std::uint64_t bytes_of(const Row* row) { return row->key.bytes.value_or(0); }

inline bool has_times(const TrialRows& trial) {
  return std::ranges::all_of(trial, [](const Row* row) { return row->value("time") > 0; });
}

}  // namespace wirelap::detail::model_test
