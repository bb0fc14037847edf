#pragma once

// How a row tells what its interval is worth. docs/reference/results.md explains each key.

#include <array>
#include <string_view>

namespace wirelap {

// Keys in `resolved`.
inline constexpr const char* passes_taken = "passes";
inline constexpr const char* sampled_span = "span";
inline constexpr const char* precision_met = "precision_met";
inline constexpr const char* widened_by_drift = "drifted";
inline constexpr const char* spoiled_by_drift = "unsteady";
inline constexpr const char* fast_level = "fast_time";
inline constexpr const char* slow_level = "slow_time";
/// Why a metric of the row is null.
inline constexpr const char* not_measurable = "not_measurable";
/// What the run found, where the row is no case of the plan. Another launch may find something
/// else.
inline constexpr const char* found_by_run = "found";

/// Those that hold for one launch, and not for a median of several.
inline constexpr std::array keys_of_one_launch{sampled_span,     precision_met, widened_by_drift,
                                               spoiled_by_drift, fast_level,    slow_level};

// The starts of warnings.
inline constexpr std::string_view missed_precision = "missed the wanted precision";
inline constexpr std::string_view unsteady_row = "unsteady: this row";

/// Such a warning is about one row's own samples. A table has a mark in its place.
inline bool is_about_samples(std::string_view warning) {
  return warning.starts_with(missed_precision) || warning.starts_with(unsteady_row);
}

}  // namespace wirelap
