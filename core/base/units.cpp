#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <wirelap/text/units.hpp>

#include "base/number.hpp"
#include "base/over_limit.hpp"
#include "base/words.hpp"

namespace wirelap {
namespace {

/// Sizes stay within a signed 64-bit number, which is what results files hold.
constexpr std::uint64_t largest_size = std::numeric_limits<std::int64_t>::max();

std::optional<std::uint64_t> size_unit(const std::string& unit) {
  if (unit.empty() || unit == "b") return 1;
  const std::size_t power = std::string_view("kmgt").find(unit.front());
  const std::string rest = unit.substr(1);
  if (power == std::string_view::npos || (!rest.empty() && rest != "ib" && rest != "b")) return {};
  std::uint64_t scale = 1;
  for (std::size_t step = 0; step <= power; ++step) scale *= rest == "b" ? 1000U : 1024U;
  return scale;
}

std::string without_trailing_zeros(std::string number) {
  if (number.find('.') == std::string::npos) return number;
  number.erase(number.find_last_not_of('0') + 1);
  if (number.ends_with('.')) number.pop_back();
  return number;
}

}  // namespace

std::optional<Quantity> split_quantity(std::string_view text) {
  text = trim(text);
  Quantity quantity;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, quantity.number);
  if (parsed.ec != std::errc() || !std::isfinite(quantity.number)) return std::nullopt;
  quantity.unit.assign(parsed.ptr, end);
  // The micro sign, the Greek mu, and the spaces that word processors put before a unit.
  for (const auto& [from, to] : std::map<std::string_view, std::string_view>{
           {"\u00b5", "u"}, {"\u03bc", "u"}, {"\u00a0", ""}, {"\u202f", ""}, {" ", ""}}) {
    for (std::size_t at = 0; (at = quantity.unit.find(from, at)) != std::string::npos;) {
      quantity.unit.replace(at, from.size(), to);
    }
  }
  return quantity;
}

std::uint64_t parse_size(std::string_view text) {
  text = trim(text);
  if (text.starts_with('-')) throw UsageError(fmt::format("the size '{}' is negative", text));
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number);
  const auto scale = size_unit(lower_case(trim({parsed.ptr, end})));
  if (parsed.ec == std::errc::invalid_argument || !scale) {
    throw UsageError(fmt::format(
        "'{}' is not a size; write a whole number of bytes, as in 8, 4K, 1MiB or 2MB", text));
  }
  if (parsed.ec != std::errc() || number > largest_size / *scale) {
    throw UsageError(fmt::format("the size '{}' is too large for 63 bits", text));
  }
  return number * *scale;
}

void add_sizes(std::vector<Size>& sizes, std::uint64_t first, std::optional<std::uint64_t> last) {
  for (std::uint64_t bytes = first; bytes <= last.value_or(first);
       bytes = std::max<std::uint64_t>(1, 2 * bytes)) {
    const auto known = std::ranges::find(sizes, bytes, &Size::bytes);
    if (known == sizes.end()) {
      sizes.push_back({bytes, !last});
    } else {
      known->named = known->named || !last;
    }
  }
  constexpr std::size_t most = 10'000;
  if (sizes.size() > most) throw OverLimit(fmt::format("over the limit of {} sizes", most));
}

std::vector<Size> parse_sizes(std::string_view text) {
  std::vector<Size> sizes;
  for (const std::string& item : split(text, ',')) {
    const std::size_t colon = item.find(':');
    if (colon == std::string::npos) {
      add_sizes(sizes, parse_size(item), std::nullopt);
      continue;
    }
    const std::uint64_t first = parse_size(item.substr(0, colon));
    const std::uint64_t last = parse_size(item.substr(colon + 1));
    if (last < first) {
      throw UsageError(fmt::format("the range '{}' ends below its start; write it as {}:{}", item,
                                   format_size(last), format_size(first)));
    }
    add_sizes(sizes, first, last);
  }
  return sizes;
}

double parse_seconds(std::string_view text) {
  // Units below a second divide rather than multiply, so that "30ms" is the double nearest 0.03.
  static const std::map<std::string, double> per_second{
      {"ns", 1e9}, {"us", 1e6}, {"ms", 1e3}, {"s", 1}};
  static const std::map<std::string, double> in_seconds{{"m", 60}, {"min", 60}, {"h", 3600}};
  if (const auto quantity = split_quantity(text); quantity && quantity->number >= 0) {
    const std::string unit = lower_case(quantity->unit);
    if (per_second.contains(unit)) return quantity->number / per_second.at(unit);
    if (in_seconds.contains(unit)) return quantity->number * in_seconds.at(unit);
  }
  throw UsageError(fmt::format(
      "'{}' is not a duration; write a number and a unit, as in 100us, 30ms, 5s or 10m", text));
}

Duration parse_duration(std::string_view text) {
  constexpr double year = 365.0 * 24 * 3600;
  const double length = parse_seconds(text);
  if (length < 1e-9 || length > year) {
    throw UsageError(fmt::format("the duration '{}' is not between 1 ns and a year", text));
  }
  return Duration(std::llround(length * 1e9));
}

double parse_percent(std::string_view text) {
  const auto quantity = split_quantity(text);
  if (!quantity || quantity->unit != "%" || quantity->number <= 0 || quantity->number > 100) {
    throw UsageError(fmt::format(
        "'{}' is not a percentage above 0 and up to 100; write it as in 1% or 0.5%", text));
  }
  return quantity->number / 100;
}

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  text = trim(text);
  std::uint64_t count = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, count);
  if (parsed.ec != std::errc() || parsed.ptr != end || count < least || count > most) {
    throw UsageError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return count;
}

std::string format_size(std::uint64_t bytes) {
  std::string unit;
  for (const char larger : std::string_view("KMGT")) {
    if (bytes == 0 || bytes % 1024 != 0) break;
    bytes /= 1024;
    unit = std::string(1, larger);
  }
  return std::to_string(bytes) + unit;
}

std::string format_memory(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{} {}", without_trailing_zeros(format_number(bytes)), units[unit]);
}

std::string format_seconds(double seconds) {
  constexpr std::array units{"s", "ms", "us", "ns"};
  std::size_t unit = 0;
  for (; seconds != 0 && std::abs(seconds) < 0.9995 && unit + 1 < units.size(); ++unit) {
    seconds *= 1000;
  }
  return fmt::format("{} {}", without_trailing_zeros(format_number(seconds)), units[unit]);
}

std::string format_number(double value, int digits) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", value);
  // The value is nudged up, so that 9.996 counts as the 10.0 that it rounds to.
  const double rounded = std::abs(value) * (1 + 0.5 * std::pow(10.0, -digits));
  const int before_point = static_cast<int>(std::floor(std::log10(rounded))) + 1;
  return fmt::format("{:.{}f}", value, std::clamp(digits - before_point, 0, 12));
}

}  // namespace wirelap
