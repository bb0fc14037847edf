#pragma once

// What wirelap's fixtures put into Google Benchmark's JSON, for its reader to find.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <wirelap/mode.hpp>
#include <wirelap/results/fact.hpp>

#include "base/number.hpp"

namespace wirelap::benchmark_keys {

// In Google Benchmark's context.
inline constexpr const char* ranks = "ranks";
/// The text of a results file without rows.
inline constexpr const char* context = "wirelap";

/// What a skip's message starts with. Google Benchmark 1.7 knows only errors.
inline constexpr std::string_view skip_prefix = "skipped: ";

/// The reason of a skip, from the message of an error. Nothing if that is no skip.
inline std::optional<std::string> skip_in(const std::string& message) {
  if (!message.starts_with(skip_prefix)) return std::nullopt;
  return message.substr(skip_prefix.size());
}

/// Seconds for an iteration on the team's slowest rank.
inline std::string counter_of_team(std::int64_t colour) {
  return "team_" + std::to_string(colour) + "_time";
}

inline std::optional<std::int64_t> team_of_counter(const std::string& name) {
  const auto colour = leading_number<std::int64_t>(name.substr(name.find('_') + 1)).value_or(0);
  return name == counter_of_team(colour) ? std::optional(colour) : std::nullopt;
}

}  // namespace wirelap::benchmark_keys

/// In the context of the results file that Google Benchmark's context holds. Its reader drops them.
namespace wirelap::facts::fixture {

/// The first is the default.
inline constexpr Fact<std::string> backends{"fixture_backends"};
/// The default.
inline constexpr Fact<Mode> mode{.name = "fixture_mode", .spellings = "blocking|nonblocking"};
inline constexpr Fact<bool> checks_data{"checks_data"};
/// Of every row, a line for each.
inline constexpr Fact<std::string> warnings{"warnings"};

inline constexpr auto all = std::to_array<AnyFact>({backends, mode, checks_data, warnings});

}  // namespace wirelap::facts::fixture
