#pragma once

// Formats the figures and ranges of sizes in the tests' findings and summaries.

#include <optional>
#include <string>
#include <vector>
#include <wirelap/results/row.hpp>

namespace wirelap::detail {

std::string rounded_up(double value);
/// Formats an interval as "1.3 to 2.8", rounded outwards, or as one number if both ends agree.
std::string span_text(Interval interval);
/// Formats the metric `name` in units of `scale`, as "0.442 ±3%", or with a wide interval as
/// "0.54 (0.29..0.58)".
std::string figure_text(const Row& row, const std::string& name, double scale);

/// Returns the metric's interval, or if it has none, an interval of just its value.
Interval range_of(const Metric& metric);
/// Returns the smallest interval that contains both arguments.
Interval hull_of(Interval one, Interval other);

/// A verdict, such as "slower", that holds for a stretch of neighbouring sizes.
struct Claim {
  std::string verdict;
  Interval span{};                     ///< Contains the intervals at all the sizes.
  std::vector<std::uint64_t> sizes{};  ///< Empty for an operation without a size.
  Interval first = span;               ///< The interval at the first size.
  Interval last = span;                ///< The interval at the last size.
};

/// Merges neighbouring claims that have the same verdict.
std::vector<Claim> merged(const std::vector<Claim>& by_size);
/// Returns the `count` claims that cover the most sizes, in order of size.
std::vector<Claim> longest(std::vector<Claim> stretches, std::size_t count);
/// Formats a claim's sizes as " at 8", " at 8 and 1M" or " from 1 to 2K", or as nothing if it has
/// none. With `is_first`, for a sentence's first claim, " bytes" follows.
std::string sizes_text(const Claim& stretch, bool is_first);

}  // namespace wirelap::detail
