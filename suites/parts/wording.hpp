#pragma once

// Figures and sizes, as the tests' sentences give them.

#include <optional>
#include <string>
#include <vector>
#include <wirelap/results/row.hpp>

namespace wirelap::detail {

std::string rounded_up(double value);
/// "1.3 to 2.8", rounded outwards, or one number where both ends agree.
std::string span_text(Interval interval);
/// "0.442 ±3%", or with a wide interval "0.54 (0.29..0.58)". In units of `scale`.
std::string figure_text(const Row& row, const std::string& name, double scale);

/// The metric's interval, or without one its value.
Interval range_of(const Metric& metric);
/// The least interval that holds both.
Interval hull_of(Interval one, Interval other);

/// Neighbouring sizes of which the same is to be said.
struct Claim {
  std::string verdict;
  Interval span{};                     ///< It holds the interval at each size.
  std::vector<std::uint64_t> sizes{};  ///< None for an operation without a size.
  Interval first = span;               ///< At the first size,
  Interval last = span;                ///< and at the last.
};

/// Each run of equal verdicts as one.
std::vector<Claim> merged(const std::vector<Claim>& by_size);
/// Those with the most sizes, in their order.
std::vector<Claim> longest(std::vector<Claim> stretches, std::size_t count);
/// " at 8", " at 8 and 1M", " from 1 to 2K", or nothing; with " bytes" if it is the first.
std::string sizes_text(const Claim& stretch, bool is_first);

}  // namespace wirelap::detail
