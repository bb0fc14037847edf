#pragma once

// Quantities as people write them. Every parser throws `UsageError` with the text that it refused.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>
#include <wirelap/duration.hpp>

namespace wirelap {

/// "8", "4K", "1MiB" (powers of 1024) or "2MB" (powers of 1000), in either letter case.
std::uint64_t parse_size(std::string_view text);

struct Size {
  std::uint64_t bytes = 0;
  bool named = true;  ///< False for a size that only a range produced.
  friend bool operator==(const Size&, const Size&) = default;
};

/// "8,4K,1:4M": in the order given, without repeats. A range doubles from its start to its end.
std::vector<Size> parse_sizes(std::string_view text);

/// "30ms", "1.5 us", "10m"; in seconds.
double parse_seconds(std::string_view text);
/// Like `parse_seconds`, but accepts only 1 ns to a year.
Duration parse_duration(std::string_view text);

/// "1%" as 0.01.
double parse_percent(std::string_view text);

std::uint64_t parse_count(std::string_view text, std::uint64_t least = 1,
                          std::uint64_t most = 1'000'000'000'000);

/// The exact size, which `parse_size` reads back: "1000", "4K", "2G".
std::string format_size(std::uint64_t bytes);
/// The rounded size: "1.5 GiB".
std::string format_memory(double bytes);
/// The rounded time: "312 ns", "30 ms".
std::string format_seconds(double seconds);
/// Writes `value` with at least `digits` significant digits and no exponent.
std::string format_number(double value, int digits = 3);

}  // namespace wirelap
