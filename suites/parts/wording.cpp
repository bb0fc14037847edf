#include "parts/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <wirelap/results/facts.hpp>
#include <wirelap/text/units.hpp>

namespace wirelap::detail {

namespace {

/// Formats `value` to two digits, or from 100 on as a whole number. `to_whole` is floor or ceil.
std::string rounded(double value, double (*to_whole)(double)) {
  if (value == 0 || !std::isfinite(value)) return format_number(value);
  const double unit = std::min(1.0, std::pow(10, std::floor(std::log10(std::abs(value))) - 1));
  // The inner rounding removes floating-point error, which could round 1.3 up to 1.4.
  return format_number(to_whole(std::round(1e6 * value / unit) / 1e6) * unit, 2);
}

}  // namespace

std::string rounded_up(double value) {
  return rounded(value, [](double units) { return std::ceil(units); });
}

std::string span_text(Interval interval) {
  const std::string low = rounded(interval.low, [](double units) { return std::floor(units); });
  const std::string high = rounded_up(interval.high);
  return low == high ? low : low + " to " + high;
}

std::string figure_text(const Row& row, const std::string& name, double scale) {
  if (!row.value(name)) return "n/m";
  const Metric& metric = *row.metric(name);
  const double value = metric.value.value_or(0) / scale;
  const char* mark = facts::unsteady.holds(row.resolved) ? "!" : "";
  if (!metric.ci) return format_number(value) + " (no interval)";
  if (const double error = metric.relative_error().value_or(HUGE_VAL); error <= 0.25)
    return fmt::format("{} ±{}%{}", format_number(value),
                       std::lround(std::ceil(100 * error - 1e-6)), mark);
  return fmt::format("{} ({}..{}){}", format_number(value, 2),
                     format_number(metric.ci->low / scale, 2),
                     format_number(metric.ci->high / scale, 2), mark);
}

Interval range_of(const Metric& metric) {
  return metric.ci.value_or(Interval{metric.value.value_or(0), metric.value.value_or(0)});
}

Interval hull_of(Interval one, Interval other) {
  return {std::min(one.low, other.low), std::max(one.high, other.high)};
}

std::vector<Claim> merged(const std::vector<Claim>& by_size) {
  std::vector<Claim> stretches;
  for (const Claim& own : by_size) {
    if (stretches.empty() || stretches.back().verdict != own.verdict) {
      stretches.push_back(own);
      continue;
    }
    Claim& last = stretches.back();
    last.span = hull_of(last.span, own.span);
    last.last = own.last;
    last.sizes.insert(last.sizes.end(), own.sizes.begin(), own.sizes.end());
  }
  return stretches;
}

std::vector<Claim> longest(std::vector<Claim> stretches, std::size_t count) {
  std::ranges::stable_sort(stretches, std::greater{},
                           [](const Claim& own) { return own.sizes.size(); });
  stretches.resize(std::min(count, stretches.size()));
  std::ranges::sort(stretches, {}, &Claim::sizes);
  return stretches;
}

std::string sizes_text(const Claim& stretch, bool is_first) {
  if (stretch.sizes.empty()) return "";
  const std::string first = format_size(stretch.sizes.front());
  const char* unit = stretch.sizes.back() == 1 ? " byte" : " bytes";
  const std::string last = format_size(stretch.sizes.back()) + (is_first ? unit : "");
  if (stretch.sizes.size() == 1) return " at " + last;
  return stretch.sizes.size() == 2 ? fmt::format(" at {} and {}", first, last)
                                   : fmt::format(" from {} to {}", first, last);
}

}  // namespace wirelap::detail
