#pragma once

#include <string_view>

namespace wirelap {

/// The keys in `resolved` for a row's passes, and for the seconds from its first sample to its
/// last.
inline constexpr const char* passes_taken = "passes";
inline constexpr const char* sampled_span = "span";

/// The key in `resolved` that tells whether a row met `--precision`.
inline constexpr const char* precision_met = "precision_met";
/// The start of the warning of a row that did not.
inline constexpr std::string_view missed_precision = "missed the wanted precision";

}  // namespace wirelap
