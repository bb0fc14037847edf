#pragma once

// The rows of the trials so far, in order.

#include <algorithm>

#include "test.hpp"

namespace wirelap::detail::model_test {

/// The factor beyond which the interval of a step shows that there is one.
inline constexpr double least_sure = 1.1;

using TrialRows = std::vector<const Row*>;

/// For each link its trials, of which the first is the curve. A trial has its rows by size.
std::vector<std::vector<TrialRows>> trials_by_link(std::span<const Row> rows);

inline Purpose purpose_of(const Row& row) { return purpose.find(row).value_or(Purpose::curve); }
inline std::uint64_t bytes_of(const Row* row) { return row->key.bytes.value_or(0); }

inline bool has_times(const TrialRows& trial) {
  return std::ranges::all_of(trial, [](const Row* row) { return row->value("time") > 0; });
}

}  // namespace wirelap::detail::model_test
