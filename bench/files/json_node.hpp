#pragma once

// Parsed JSON, whose every complaint names the place that it is about.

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

/// One value of a document. The values inside a list or an object follow it. For a large file, such
/// a sequence is much faster to make than the library's own tree.
struct JsonToken {
  enum Kind : unsigned char { null, scalar, list, object };

  Kind kind = null;
  std::string key{};  ///< In an object.
  Value value{};
  std::size_t size = 1;  ///< In tokens, with itself.
};

/// The text is no JSON. The message tells the line and the column.
struct BadJson : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Replaces `tokens` with those of `text`. Throws `BadJson`.
void parse_json(std::string_view text, std::vector<JsonToken>& tokens);

/// A value, and the way to it. Each accessor throws `UsageError` if the value is of another type.
class JsonNode {
 public:
  /// Of the file `name`, which must outlive it.
  JsonNode(const JsonToken& root, const std::string& name) : token_(root), name_(&name) {}
  /// Item `index` of the list `parent`, or a member of that object.
  JsonNode(const JsonToken& token, const JsonNode& parent, std::size_t index)
      : token_(token), parent_(&parent), index_(index) {}

  [[noreturn]] void refuse(const std::string& why) const;

  [[nodiscard]] bool is_null() const { return token_.kind == JsonToken::null; }
  [[nodiscard]] const std::string& text() const;
  /// Trimmed, and in lower case.
  [[nodiscard]] std::string name() const { return lower_case(trim(text())); }
  [[nodiscard]] double number() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::uint64_t count(std::uint64_t most = INT32_MAX) const;
  [[nodiscard]] std::optional<double> number_or_null() const {
    return is_null() ? std::nullopt : std::optional(number());
  }
  /// The place of the name among `known`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string>& known) const;
  [[nodiscard]] const Value& scalar() const;

  template <class Visit>
  void each_item(Visit visit) const {
    expect(token_.kind == JsonToken::list, "a list");
    each_child(visit);
  }

  template <class Visit>
  void each_member(Visit visit) const {
    expect(token_.kind == JsonToken::object, "an object");
    each_child([&](const JsonNode& member) { visit(member.token_.key, member); });
  }

  /// Calls `visit(name, member)` with each name in lower case. The first `required` of `known`
  /// must be there, and no name that is not among them.
  template <class Visit>
  void members(const std::vector<std::string>& known, std::size_t required, Visit visit) const {
    std::uint32_t seen = 0;
    each_member([&](const std::string& key, const JsonNode& member) {
      auto found = std::ranges::find(known, key);
      if (found == known.end()) found = std::ranges::find(known, lower_case(trim(key)));
      if (found == known.end()) refuse(unknown_word("key", key, known).what());
      seen |= 1U << (found - known.begin());
      visit(std::string_view(*found), member);
    });
    for (std::size_t index = 0; index < required; ++index) {
      if ((seen >> index & 1) == 0) refuse("the key '" + known[index] + "' is missing");
    }
  }

 private:
  template <class Visit>
  void each_child(Visit visit) const {
    std::size_t index = 0;
    for (const JsonToken* child = &token_ + 1; child != &token_ + token_.size; child += child->size)
      visit(JsonNode(*child, *this, index++));
  }

  /// Null unless it is a scalar of that type.
  template <class T>
  [[nodiscard]] const T* held() const {
    return token_.kind == JsonToken::scalar ? std::get_if<T>(&token_.value.variant()) : nullptr;
  }
  void expect(bool is_right, const char* wanted) const;
  [[nodiscard]] std::string place() const;

  const JsonToken& token_;
  const std::string* name_ = nullptr;
  const JsonNode* parent_ = nullptr;
  std::size_t index_ = 0;
};

}  // namespace wirelap
