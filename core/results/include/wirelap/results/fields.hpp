#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace wirelap {

/// A JSON scalar.
class Value {
 public:
  using Variant = std::variant<bool, std::int64_t, double, std::string>;

  // NOLINTBEGIN(google-explicit-constructor): `fields["key"] = 64` is the intended use.
  Value() = default;
  Value(bool flag) : variant_(flag) {}
  template <std::integral Integer>
  Value(Integer number) : variant_(static_cast<std::int64_t>(number)) {}
  Value(double number) : variant_(number) {}
  Value(std::string text) : variant_(std::move(text)) {}
  Value(std::string_view text) : variant_(std::string(text)) {}
  Value(const char* text) : variant_(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] const Variant& variant() const { return variant_; }
  [[nodiscard]] std::string text() const;
  /// NaN unless the value is a number.
  [[nodiscard]] double number() const;

  friend bool operator==(const Value&, const Value&) = default;

 private:
  Variant variant_;
};

using Fields = std::map<std::string, Value, std::less<>>;

/// The field as text, or `otherwise` where it is absent.
std::string text_of(const Fields& fields, std::string_view key, std::string_view otherwise = "");

/// "key=value" for every field, joined by `separator`.
std::string to_text(const Fields& fields, std::string_view separator = " ");

}  // namespace wirelap
