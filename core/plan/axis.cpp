#include <fmt/format.h>

#include <algorithm>
#include <wirelap/plan/common_axes.hpp>
#include <wirelap/plan/settings.hpp>

#include "base/over_limit.hpp"
#include "base/words.hpp"

namespace wirelap {

bool detail::parse_flag(std::string_view text) {
  return text.empty() || place_among("false|true", text) == 1;
}

AnyAxis AnyAxis::with_default(std::string text) const {
  AnyAxis other = *this;
  other.default_text = std::move(text);
  other.has_own_default = true;
  return other;
}

std::vector<Value> AnyAxis::parse_list(std::string_view text) const {
  constexpr std::ptrdiff_t most = 10'000;
  if (kind != AxisKind::setting && std::ranges::count(text, separator) >= most)
    throw OverLimit(fmt::format("--{}: the list is over the limit of {} values", name, most));
  try {
    if (kind == AxisKind::setting) return {parse(text)};
    std::vector<Value> values;
    std::set<Value::Variant> seen;
    for (const std::string& item : split(text, separator)) {
      const Value value = parse(item);
      if (seen.insert(value.variant()).second) values.push_back(value);
    }
    return values;
  } catch (const UsageError& error) {
    const bool is_list = kind == AxisKind::setting && text.find(separator) != std::string::npos;
    throw UsageError(fmt::format("--{}: {}{}", name, error.what(),
                                 is_list ? "; this option takes one value, not a list" : ""));
  }
}

Settings::Settings(const Text& text, std::span<const AnyAxis> axes) {
  for (const auto& [name, typed] : text) names_.insert(name);
  for (const AnyAxis& axis : axes) {
    const auto given = text.find(axis.name);
    if (given != text.end() && axis.kind != AxisKind::label) set_text(axis, given->second);
  }
}

void Settings::set_text(const AnyAxis& axis, std::string_view text) {
  values_[axis.identity] = axis.parse_list(text);
  names_.insert(axis.name);
}

void Settings::set_stored(const AnyAxis& axis, const std::vector<Value>& values) {
  if (values.empty()) throw UsageError(fmt::format("--{}: give at least one value", axis.name));
  if (values.size() > 1 && axis.kind == AxisKind::setting)
    throw UsageError(fmt::format("--{}: this option takes one value, not a list", axis.name));
  std::vector<Value> distinct;
  for (const Value& value : values) {
    // Only the axis's parser knows its bounds, so a value from code passes it as a typed one does.
    for (const Value& checked : axis.parse_list(value.text())) {
      if (std::ranges::count(distinct, checked) == 0) distinct.push_back(checked);
    }
  }
  values_[axis.identity] = std::move(distinct);
  names_.insert(axis.name);
}

std::vector<Value> Settings::stored(const AnyAxis& axis) const {
  if (has(axis)) return values_.at(axis.identity);
  return axis.default_text.empty() ? std::vector<Value>{} : axis.parse_list(axis.default_text);
}

Value Percentage::stored() const { return fmt::format("{:.15g}%", 100 * share); }

std::vector<AnyAxis> axes::with_sampling(std::vector<AnyAxis> own) {
  own.insert(own.end(), {time, precision, iterations, samples, warmup, passes});
  return own;
}

}  // namespace wirelap
