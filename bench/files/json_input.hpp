#pragma once

// Reads JSON with simdjson. Every refusal is a `UsageError` that names the file and the place.

#include <simdjson.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <wirelap/error.hpp>
#include <wirelap/results/fields.hpp>

#include "base/words.hpp"

namespace wirelap {

/// Parses `text`, which may start with a byte-order mark. `name` is the file's, for messages.
/// `hint` ends the message for a syntax error.
simdjson::dom::document parse_json(const std::string& text, const std::string& name,
                                   std::string_view hint = "");

/// A view of a parsed value that knows its path, as in "r.json, at results[3].ranks". Each accessor
/// refuses a value of another type. The view must not outlive its document, file name or parent.
class JsonValue {
 public:
  JsonValue(const simdjson::dom::document& document, std::string_view file_name)
      : element_(document.root()), key_(file_name) {}

  [[noreturn]] void refuse(const std::string& why) const;

  [[nodiscard]] bool is_null() const { return element_.is_null(); }
  [[nodiscard]] bool is_number() const { return element_.is_number(); }
  [[nodiscard]] std::string text() const { return std::string(as<std::string_view>("text")); }
  /// The text, trimmed and in lower case.
  [[nodiscard]] std::string name() const { return lower_case(trim(as<std::string_view>("text"))); }
  [[nodiscard]] double number() const { return as<double>("a number"); }
  [[nodiscard]] bool flag() const { return as<bool>("true or false"); }
  [[nodiscard]] std::uint64_t count(std::uint64_t most = INT32_MAX) const;
  [[nodiscard]] std::optional<double> number_or_null() const {
    return is_null() ? std::nullopt : std::optional(number());
  }
  /// The index of `name()` in `known`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string>& known) const;
  [[nodiscard]] Value scalar() const;

  /// The member with exactly this key, or the last of several.
  [[nodiscard]] JsonValue at(std::string_view key) const;
  /// The length of a list.
  [[nodiscard]] std::size_t size() const { return as<simdjson::dom::array>("a list").size(); }

  template <class Visit>
  void each_item(Visit visit) const {
    std::size_t index = 0;
    for (const simdjson::dom::element item : as<simdjson::dom::array>("a list"))
      visit(JsonValue(item, *this, {}, index++));
  }

  template <class Visit>
  void each_member(Visit visit) const {
    for (const auto [key, member] : as<simdjson::dom::object>("an object"))
      visit(key, JsonValue(member, *this, key, 0));
  }

  /// Calls `visit(name, member)` with each name in lower case. Refuses a name that is not in
  /// `known`, and an object that lacks any of the first `required` names.
  template <class Visit>
  void members(const std::vector<std::string>& known, std::size_t required, Visit visit) const {
    std::uint32_t seen = 0;
    each_member([&](std::string_view key, const JsonValue& member) {
      auto found = std::ranges::find(known, key);
      if (found == known.end()) found = std::ranges::find(known, lower_case(trim(key)));
      if (found == known.end()) refuse(unknown_word("key", key, known).what());
      seen |= 1U << (found - known.begin());
      visit(std::string_view(*found), member);
    });
    for (std::size_t index = 0; index < required; ++index) {
      if ((seen >> index & 1) == 0) refuse_missing(known[index]);
    }
  }

 private:
  JsonValue(simdjson::dom::element element, const JsonValue& parent, std::string_view key,
            std::size_t index)
      : element_(element), parent_(&parent), key_(key), index_(index) {}

  template <class T>
  [[nodiscard]] T as(const char* wanted) const {
    T value{};
    if (element_.get(value) != simdjson::SUCCESS) refuse_type(wanted);
    return value;
  }
  [[noreturn]] void refuse_type(const char* wanted) const;
  [[noreturn]] void refuse_missing(std::string_view key) const;
  [[nodiscard]] std::string place() const;

  simdjson::dom::element element_;
  const JsonValue* parent_ = nullptr;
  std::string_view key_;   ///< The key in the parent object. The root has the file's name here.
  std::size_t index_ = 0;  ///< The index in the parent list.
};

}  // namespace wirelap
