#pragma once

// An axis is one option, declared once. Its flag, its help, sweeps over a list, its key in a row's
// `params` and its selector in a limits file all come from that declaration.

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>
#include <wirelap/measure/plan.hpp>
#include <wirelap/text/choices.hpp>
#include <wirelap/text/units.hpp>

namespace wirelap {

struct OperationEntry;

enum class AxisKind : unsigned char {
  sweep,    ///< Takes a list, and `PlanRequest::cases` gives a case for each value.
  list,     ///< Takes a list, whose values the test's plan places itself, such as side by side.
  setting,  ///< Takes one value, which identifies no case.
  label,    ///< Identifies a case, and is no option: the test's plan sets it.
};

namespace detail {

bool parse_flag(std::string_view text);
}  // namespace detail

/// A parser for an axis of whole numbers.
template <std::uint64_t Least, std::uint64_t Most>
std::uint64_t count_between(std::string_view text) {
  return parse_count(text, Least, Most);
}

/// Declare one as `inline constexpr`: its address is its identity. `T` is `bool` for a flag, an
/// enumeration, an integer, a `Duration`, a string, or a type with `Value stored() const`.
template <class T>
struct Axis {
  const char* name;  ///< The option's name, without the dashes.
  /// Stands for the value in the help. An enumeration gives its names here, in order:
  /// "poll|native".
  const char* placeholder = "";
  const char* help = "";
  /// The default, as a user would type it. A case with this value leaves it out of its `params`.
  const char* default_text = std::same_as<T, bool> ? "false" : "";
  /// Reads one value, or throws `UsageError`. Flags, enumerations and strings need none.
  T (*parse)(std::string_view) = nullptr;
  AxisKind kind = AxisKind::sweep;
  /// Whether the axis changes this case, which has the values of the axes before it already. An
  /// option that applies to no case of a run gets a warning.
  bool (*applies)(const CaseKey&, const OperationEntry&) = nullptr;
  /// A default that depends on the operation.
  T (*default_for)(const OperationEntry&) = nullptr;
  /// Throws `UsageError` if a job of so many ranks cannot have the value.
  void (*check)(const T&, int ranks) = nullptr;
  /// If no value is given, the run chooses one, and a clause goes by the row's `resolved`.
  bool chosen_by_run = false;
  /// The values choose who takes part, so a clause on `ranks` or `hosts` counts across them.
  bool picks_ranks = false;
  /// A row with this param is a what-if, which only a clause that names the param selects.
  bool is_hypothetical = false;
  bool in_params = true;  ///< False where the values go to another part of the key, as sizes do.
  char separator = ',';   ///< The character between the values of a list.
  char letter = 0;        ///< A short flag, as in `-n`.

  /// The value of a planned case or of a row, or else the default, which there must be.
  [[nodiscard]] T of(const auto& owner) const {
    const std::optional<T> own = find(owner);
    return own ? *own : from_text(default_text);
  }
  [[nodiscard]] std::optional<T> find(const Fields& fields) const {
    const auto found = fields.find(name);
    return found == fields.end() ? std::nullopt : std::optional(from_stored(found->second));
  }
  [[nodiscard]] std::optional<T> find(const CaseKey& key) const { return find(key.params); }
  [[nodiscard]] std::optional<T> find(const Row& row) const { return find(row.key); }
  [[nodiscard]] std::optional<T> find(const Case& planned) const {
    const std::optional<T> own = find(planned.key);
    return own ? own : find(planned.settings);
  }

  /// Makes `value` a part of the case's identity.
  void set(CaseKey& key, const T& value) const {
    const std::string_view usual = default_text;
    clear(key);
    if (usual.empty() || usual.find(separator) != std::string_view::npos ||
        to_stored(value) != to_stored(from_text(usual))) {
      key.params[name] = to_stored(value);
    }
  }
  void clear(CaseKey& key) const { key.params.erase(name); }
  /// Passes `value` to the case's kernel, without making it a part of the case's identity.
  void pass_to(Case& planned, const T& value) const { planned.settings[name] = to_stored(value); }

  [[nodiscard]] T from_text(std::string_view text) const {
    if constexpr (std::same_as<T, bool>) {
      return detail::parse_flag(text);
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(detail::place_among(placeholder, text));
    } else if constexpr (std::same_as<T, std::string>) {
      return parse != nullptr ? parse(text) : std::string(text);
    } else {
      return parse(text);
    }
  }

  /// The form that results files hold.
  [[nodiscard]] Value to_stored(const T& value) const {
    if constexpr (std::is_enum_v<T>) {
      return detail::choice_at(placeholder, static_cast<std::size_t>(value));
    } else if constexpr (std::same_as<T, Duration>) {
      return std::to_string(value.count()) + "ns";
    } else if constexpr (std::constructible_from<Value, T>) {
      return value;
    } else {
      return value.stored();
    }
  }

  [[nodiscard]] T from_stored(const Value& value) const {
    if constexpr (std::integral<T>) {
      using Held = std::conditional_t<std::same_as<T, bool>, bool, std::int64_t>;
      if (const Held* held = std::get_if<Held>(&value.variant())) return static_cast<T>(*held);
    }
    return from_text(value.text());
  }
};

/// An axis without its type, for a test or a back end to list.
struct AnyAxis {
  AnyAxis() = default;
  template <class T>
  AnyAxis(const Axis<T>& axis)  // NOLINT(google-explicit-constructor): lists hold any type.
      : identity(&axis),
        name(axis.name),
        placeholder(axis.placeholder),
        help(axis.help),
        default_text(axis.default_text),
        kind(axis.kind),
        chosen_by_run(axis.chosen_by_run),
        picks_ranks(axis.picks_ranks),
        is_hypothetical(axis.is_hypothetical),
        in_params(axis.in_params),
        separator(axis.separator),
        letter(axis.letter),
        applies(axis.applies),
        parse([&axis](std::string_view text) { return axis.to_stored(axis.from_text(text)); }) {
    if (axis.default_for != nullptr)
      default_for = [&axis](const auto& entry) { return axis.to_stored(axis.default_for(entry)); };
    if (axis.check != nullptr)
      check = [&axis](const Value& value, int ranks) {
        axis.check(axis.from_stored(value), ranks);
      };
  }

  /// The same axis with another default, for one test. Not for a `sweep`, whose default says what
  /// an absent key of `params` means.
  [[nodiscard]] AnyAxis with_default(std::string text) const;

  /// The values of a list, each once. Throws `UsageError`, which names the option.
  [[nodiscard]] std::vector<Value> parse_list(std::string_view text) const;

  const void* identity = nullptr;
  std::string name;
  std::string placeholder;
  std::string help;
  std::string default_text;
  bool has_own_default = false;
  AxisKind kind = AxisKind::setting;
  bool chosen_by_run = false;
  bool picks_ranks = false;
  bool is_hypothetical = false;
  bool in_params = true;
  char separator = ',';
  char letter = 0;
  bool (*applies)(const CaseKey&, const OperationEntry&) = nullptr;
  std::function<Value(std::string_view)> parse;
  std::function<Value(const OperationEntry&)> default_for;
  std::function<void(const Value&, int ranks)> check;
};

}  // namespace wirelap
