#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include <wirelap/plan/axis.hpp>

namespace wirelap {

/// The values that were chosen for some axes, in code or on a command line.
class Settings {
 public:
  /// By the option's name.
  using Text = std::map<std::string, std::string, std::less<>>;

  Settings() = default;
  /// Reads those of `text` that `axes` declare. Throws `UsageError`.
  Settings(Text text, std::span<const AnyAxis> axes);

  /// As in `set(axes::window, {1, 8, 64})`. Throws `UsageError` where the command line would.
  template <class T>
  Settings& set(const Axis<T>& axis, const std::type_identity_t<std::vector<T>>& values) {
    std::vector<Value> stored;
    for (const T& value : values) stored.push_back(axis.to_stored(value));
    set_stored(axis, stored);
    return *this;
  }
  /// As on the command line. Throws `UsageError`.
  void set_text(const AnyAxis& axis, std::string text);

  template <class T>
  [[nodiscard]] bool has(const Axis<T>& axis) const {
    return values_.contains(&axis);
  }
  /// The chosen values, or else the default ones, of which there may be none.
  template <class T>
  [[nodiscard]] std::vector<T> values(const Axis<T>& axis) const {
    std::vector<T> typed;
    for (const Value& value : stored(axis)) typed.push_back(axis.from_stored(value));
    return typed;
  }
  /// The first of them.
  template <class T>
  [[nodiscard]] std::optional<T> find(const Axis<T>& axis) const {
    const std::vector<T> all = values(axis);
    return all.empty() ? std::nullopt : std::optional<T>(all.front());
  }
  /// The same, for an axis with a default.
  template <class T>
  [[nodiscard]] T value(const Axis<T>& axis) const {
    return values(axis).at(0);
  }

  [[nodiscard]] bool has(const AnyAxis& axis) const { return values_.contains(axis.identity); }
  [[nodiscard]] std::vector<Value> stored(const AnyAxis& axis) const;
  /// Every option that was given, as it would be typed.
  [[nodiscard]] const Text& text() const { return text_; }

 private:
  void set_stored(const AnyAxis& axis, const std::vector<Value>& values);

  std::map<const void*, std::vector<Value>> values_;
  Text text_;
};

}  // namespace wirelap
