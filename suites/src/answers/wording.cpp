#include "answers/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <wirelap/text/units.hpp>

namespace wirelap::detail {

std::string span_text(Interval interval) {
  const auto rounded = [](double value, auto direction) {
    if (value == 0 || !std::isfinite(value)) return format_number(value);
    // To two digits, or to a whole number. The inner rounding keeps 1.3 from becoming 1.4.
    const double unit = std::min(1.0, std::pow(10, std::floor(std::log10(std::abs(value))) - 1));
    return format_number(direction(std::round(1e6 * value / unit) / 1e6) * unit, 2);
  };
  const std::string low = rounded(interval.low, [](double units) { return std::floor(units); });
  const std::string high = rounded(interval.high, [](double units) { return std::ceil(units); });
  return low == high ? low : low + " to " + high;
}

std::string figure_text(const Metric& metric, double scale) {
  if (!metric.value) return "n/m";
  std::string value = format_number(*metric.value / scale);
  if (!metric.ci) return value + " (no interval)";
  if (const double error = metric.relative_error().value_or(HUGE_VAL); error <= 0.25)
    return fmt::format("{} ±{:.0f}%", value, std::ceil(100 * error));
  return fmt::format("{} ({}..{})", format_number(*metric.value / scale, 2),
                     format_number(metric.ci->low / scale, 2),
                     format_number(metric.ci->high / scale, 2));
}

Interval range_of(const Metric& metric) {
  return metric.ci.value_or(Interval{metric.value.value_or(0), metric.value.value_or(0)});
}

Interval hull_of(Interval one, Interval other) {
  return {std::min(one.low, other.low), std::max(one.high, other.high)};
}

std::vector<Stretch> merged(const std::vector<Stretch>& by_size) {
  std::vector<Stretch> stretches;
  for (const Stretch& own : by_size) {
    if (stretches.empty() || stretches.back().verdict != own.verdict) {
      stretches.push_back(own);
      continue;
    }
    Stretch& last = stretches.back();
    last.span = hull_of(last.span, own.span);
    last.last = own.last;
    last.sizes.insert(last.sizes.end(), own.sizes.begin(), own.sizes.end());
  }
  return stretches;
}

std::vector<Stretch> longest(std::vector<Stretch> stretches, std::size_t count) {
  std::ranges::stable_sort(stretches, std::greater{},
                           [](const Stretch& own) { return own.sizes.size(); });
  stretches.resize(std::min(count, stretches.size()));
  std::ranges::sort(stretches, {}, &Stretch::sizes);
  return stretches;
}

std::string sizes_text(const Stretch& stretch, bool is_first) {
  if (stretch.sizes.empty()) return "";
  const std::string first = format_size(stretch.sizes.front());
  const char* unit = stretch.sizes.back() == 1 ? " byte" : " bytes";
  const std::string last = format_size(stretch.sizes.back()) + (is_first ? unit : "");
  if (stretch.sizes.size() == 1) return " at " + last;
  return stretch.sizes.size() == 2 ? fmt::format(" at {} and {}", first, last)
                                   : fmt::format(" from {} to {}", first, last);
}

}  // namespace wirelap::detail
