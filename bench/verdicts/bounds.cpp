#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <wirelap/text/units.hpp>

#include "base/number.hpp"
#include "base/words.hpp"
#include "verdicts/clauses.hpp"

namespace wirelap {
namespace {

bool strip_suffix(std::string& text, std::string_view suffix) {
  if (!lower_case(text).ends_with(suffix)) return false;
  text.resize(text.size() - suffix.size());
  return true;
}

std::optional<double> prefix_scale(const std::string& written) {
  const std::string prefix = lower_case(written);
  if (prefix.empty()) return 1;
  if (prefix == "million") return 1e6;
  const std::size_t power = std::string_view("kmgt").find(prefix.front());
  if (power == std::string_view::npos || (prefix.size() > 1 && prefix.substr(1) != "i"))
    return std::nullopt;
  return std::pow(prefix.size() > 1 ? 1024 : 1000, power + 1);
}

std::optional<double> bandwidth_scale(std::string unit) {
  const std::string written = unit;
  if (!strip_suffix(unit, "/s") && !strip_suffix(unit, "/sec") && !strip_suffix(unit, "ps"))
    return std::nullopt;
  bool bits = strip_suffix(unit, "bits") || strip_suffix(unit, "bit");
  if (!bits && !strip_suffix(unit, "bytes") && !strip_suffix(unit, "byte")) {
    bits = unit.ends_with('b');
    if (!strip_suffix(unit, "b")) return std::nullopt;
    if (written == lower_case(written) && prefix_scale(unit)) {
      throw UsageError(
          fmt::format("'{0}' could be bits or bytes; write {1}bit/s or {1}B/s", written, unit));
    }
  }
  const std::optional<double> scale = prefix_scale(unit);
  return scale && bits ? *scale / 8 : scale;
}

std::optional<double> rate_scale(std::string unit) {
  if (!strip_suffix(unit, "/s") && !strip_suffix(unit, "/sec") && !strip_suffix(unit, "hz"))
    return std::nullopt;
  for (const char* things : {"messages", "msgs", "msg", "ops", "op"}) {
    if (strip_suffix(unit, things)) break;
  }
  return prefix_scale(unit);
}

std::optional<double> time_scale(const std::string& unit) {
  // Digits in `unit` would join the "1" below: "2 500 us" has the unit "500 us".
  if (unit.find_first_of("0123456789") != std::string::npos || unit.starts_with('.'))
    return std::nullopt;
  try {
    return parse_seconds("1" + unit);
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

std::optional<double> time_per_byte_scale(std::string unit) {
  if (!strip_suffix(unit, "/byte") && !(unit.ends_with('B') && strip_suffix(unit, "/b")))
    return std::nullopt;
  return lower_case(unit) == "ps" ? 1e-12 : time_scale(unit);
}

std::optional<double> plain_scale(const std::string& unit) {
  if (unit == "%") return 0.01;
  return unit.empty() || lower_case(unit) == "x" ? std::optional(1.0) : std::nullopt;
}

}  // namespace

std::string Bound::with_unit(const std::string& number) const {
  return number + (unit.empty() || unit == "%" ? "" : " ") + unit;
}

std::string Bound::show(double measured) const {
  return with_unit(format_number(measured / scale, 4));
}

Bound Bound::suited_to(double measured, std::string_view base_unit) const {
  const double shown = std::abs(measured) / scale;
  if (base_unit == "1" || shown == 0 || (shown >= 0.001 && shown < 1e6)) return *this;
  const auto power = static_cast<int>(std::floor(std::log10(std::abs(measured)) / 3));
  const int used = base_unit.starts_with('s') ? std::clamp(power, -3, 0) : std::clamp(power, 0, 4);
  constexpr std::array prefixes{"n", "u", "m", "", "k", "M", "G", "T"};
  return {value, std::pow(1000, used),
          fmt::format("{}{}", *std::next(prefixes.begin(), used + 3),
                      base_unit == "1/s" ? "/s" : base_unit)};
}

Bound parse_bound(std::string_view text, std::string_view base_unit) {
  struct Kind {
    std::string_view base_unit;
    const char* description;
    std::function<std::optional<double>(const std::string&)> scale;
  };
  static const std::vector<Kind> kinds{
      {"s", "a time, such as \"1.5 us\"", time_scale},
      {"s/B", "a time per byte, such as \"0.1 ns/B\"", time_per_byte_scale},
      {"B/s", "a bandwidth, such as \"180 Gbit/s\" or \"20 GB/s\"", bandwidth_scale},
      {"1/s", "a rate, such as \"20 M/s\"", rate_scale},
      {"1", "a ratio, such as 1.1 or \"80%\"", plain_scale}};
  const Kind& kind = *std::ranges::find(kinds, base_unit, &Kind::base_unit);
  const std::optional<Quantity> quantity = split_quantity(text);
  const std::optional<double> scale = quantity ? kind.scale(quantity->unit) : std::nullopt;
  if (!quantity || !scale)
    throw UsageError(
        fmt::format("'{}' does not suit the metric, which is {}", text, kind.description));
  return {quantity->number * *scale, *scale, quantity->unit};
}

}  // namespace wirelap
