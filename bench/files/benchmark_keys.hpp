#pragma once

// What wirelap's fixtures put into Google Benchmark's JSON, for its reader to find.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/number.hpp"

namespace wirelap::benchmark_keys {

// In Google Benchmark's context.
inline constexpr const char* ranks = "ranks";
/// The text of a results file without rows.
inline constexpr const char* context = "wirelap";

// In the context of that file.
inline constexpr const char* backends = "fixture_backends";  ///< The first is the default.
inline constexpr const char* mode = "fixture_mode";          ///< The default.
inline constexpr const char* checks_data = "checks_data";
inline constexpr const char* warnings = "warnings";  ///< Of every row, a line for each.
inline constexpr std::array only_for_reader{backends, mode, checks_data, warnings};

// In the `resolved` of a row that is read from there.
inline constexpr const char* modes = "modes";
inline constexpr const char* slowest_team = "slowest_team";

/// What a skip's message starts with. Google Benchmark 1.7 knows only errors.
inline constexpr std::string_view skip_prefix = "skipped: ";

/// Seconds for an iteration on the team's slowest rank.
inline std::string counter_of_team(std::int64_t colour) {
  return "team_" + std::to_string(colour) + "_time";
}

inline std::optional<std::int64_t> team_of_counter(const std::string& name) {
  const auto colour = leading_number<std::int64_t>(name.substr(name.find('_') + 1)).value_or(0);
  return name == counter_of_team(colour) ? std::optional(colour) : std::nullopt;
}

}  // namespace wirelap::benchmark_keys
