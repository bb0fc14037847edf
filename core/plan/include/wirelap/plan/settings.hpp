#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>
#include <wirelap/plan/axis.hpp>

namespace wirelap {

/// The values that were chosen for some axes, in code or on a command line.
class Settings {
 public:
  /// Each option's text as it was typed, by the option's name.
  using Text = std::map<std::string, std::string, std::less<>>;

  Settings() = default;
  /// Parses the options in `text` that `axes` declare. Throws `UsageError`.
  Settings(const Text& text, std::span<const AnyAxis> axes);

  /// As in `set(axes::window, {1, 8, 64})`. Throws `UsageError` where the command line would.
  template <class T>
  Settings& set(const Axis<T>& axis, const std::type_identity_t<std::vector<T>>& values) {
    std::vector<Value> stored;
    for (const T& value : values) stored.push_back(axis.to_stored(value));
    set_stored(axis, stored);
    return *this;
  }
  /// `set`, for values in the form that a case's `params` hold.
  void set_stored(const AnyAxis& axis, const std::vector<Value>& values);
  void clear(const AnyAxis& axis) { values_.erase(axis.identity); }
  /// Parses `text` as the command line does. Throws `UsageError`.
  void set_text(const AnyAxis& axis, std::string_view text);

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
  /// The first of `values(axis)`, if there is any.
  template <class T>
  [[nodiscard]] std::optional<T> find(const Axis<T>& axis) const {
    const std::vector<T> all = values(axis);
    return all.empty() ? std::nullopt : std::optional<T>(all.front());
  }
  /// The first of `values(axis)`, for an axis with a default.
  template <class T>
  [[nodiscard]] T value(const Axis<T>& axis) const {
    return values(axis).at(0);
  }

  [[nodiscard]] bool has(const AnyAxis& axis) const { return values_.contains(axis.identity); }
  /// `values`, in the form that a case's `params` hold.
  [[nodiscard]] std::vector<Value> stored(const AnyAxis& axis) const;
  /// Whether an option of this name was given, even if no axis has read it.
  [[nodiscard]] bool mentions(const std::string& name) const { return names_.contains(name); }

 private:
  std::map<const void*, std::vector<Value>> values_;
  std::set<std::string> names_;
};

}  // namespace wirelap
