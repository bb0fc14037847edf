#pragma once

// What wirelap's fixtures put into Google Benchmark's JSON, for its reader to find.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <wirelap/mode.hpp>
#include <wirelap/results/facts.hpp>

#include "base/number.hpp"

namespace wirelap::benchmark_keys {

// Keys in Google Benchmark's context.
inline constexpr const char* ranks = "ranks";
/// This key's value is the text of a results file without rows.
inline constexpr const char* context = "wirelap";

/// The facts that wirelap's own cases have as counters. Each adds up over a benchmark's trials.
inline constexpr std::array counts{facts::checked, facts::all_operations};

/// What a skip's message starts with. Google Benchmark 1.7 knows only errors.
inline constexpr std::string_view skip_prefix = "skipped: ";

/// Returns the reason in an error's message that stands for a skip, and nothing for a real error.
inline std::optional<std::string> skip_in(const std::string& message) {
  if (!message.starts_with(skip_prefix)) return std::nullopt;
  return message.substr(skip_prefix.size());
}

/// Whether an error's message tells of wrong data, as "wrong data on rank 1" and "a wrong sum" do.
inline bool tells_of_wrong_data(const std::string& message) {
  return message.find("wrong data") != std::string::npos || message.starts_with("a wrong ");
}

/// Names the counter that holds the seconds for an iteration on a team's slowest rank.
inline std::string counter_of_team(std::int64_t colour) {
  return "team_" + std::to_string(colour) + "_time";
}

inline std::optional<std::int64_t> team_of_counter(const std::string& name) {
  const auto colour = leading_number<std::int64_t>(name.substr(name.find('_') + 1)).value_or(0);
  return name == counter_of_team(colour) ? std::optional(colour) : std::nullopt;
}

}  // namespace wirelap::benchmark_keys

/// Facts in a run's context that `results_of_benchmarks` needs for its rows, and then drops.
namespace wirelap::facts::fixture {

/// The run's back ends, with commas between. A fixture that names none runs on the first.
inline constexpr Fact<std::string> backends{"fixture_backends"};
/// The mode of a fixture that names none.
inline constexpr Fact<Mode> mode{.name = "fixture_mode", .spellings = "blocking|nonblocking"};
inline constexpr Fact<bool> checks_data{"checks_data"};
/// The warnings that every row gets, one on each line.
inline constexpr Fact<std::string> warnings{"warnings"};

inline constexpr auto all = std::to_array<AnyFact>({backends, mode, checks_data, warnings});

}  // namespace wirelap::facts::fixture
