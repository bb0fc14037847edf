#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <wirelap/results/row.hpp>

namespace wirelap {

std::string Value::text() const {
  if (const auto* own = std::get_if<std::string>(&variant_)) return *own;
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, variant_);
}

double Value::number() const {
  if (const auto* whole = std::get_if<std::int64_t>(&variant_)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&variant_);
  return real != nullptr ? *real : std::numeric_limits<double>::quiet_NaN();
}

std::string text_of(const Fields& fields, std::string_view key, std::string_view otherwise) {
  const auto found = fields.find(key);
  return found == fields.end() ? std::string(otherwise) : found->second.text();
}

std::string to_text(const Fields& fields, std::string_view separator) {
  std::string text;
  for (const auto& [key, value] : fields) {
    text += fmt::format("{}{}={}", text.empty() ? "" : separator, key, value.text());
  }
  return text;
}

std::string CaseKey::text() const {
  return fmt::format("{} {} {} {}{}{}{}", test, op, backend, name_of(mode),
                     bytes ? fmt::format(" {} B", *bytes) : "", params.empty() ? "" : " ",
                     to_text(params));
}

std::string CaseKey::text_with_ranks() const {
  return fmt::format("{} on {} ranks", text(), ranks > 0 ? std::to_string(ranks) : "unknown");
}

std::string family_of(std::string_view backend) {
  return std::string(backend.substr(0, backend.find(':')));
}

std::optional<double> Metric::relative_error() const {
  if (!value || !ci || *value == 0) return std::nullopt;
  return std::max(*value - ci->low, ci->high - *value) / std::abs(*value);
}

std::string_view name_of(Status status) {
  if (status == Status::ok) return "ok";
  return status == Status::skipped ? "skipped" : "failed";
}

const Metric* Row::metric(std::string_view name) const {
  const auto found = metrics.find(name);
  return found == metrics.end() ? nullptr : &found->second;
}

std::optional<double> Row::value(std::string_view name) const {
  const Metric* found = metric(name);
  return found != nullptr ? found->value : std::nullopt;
}

}  // namespace wirelap
