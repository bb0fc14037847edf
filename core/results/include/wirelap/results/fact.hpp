#pragma once

// A fact is one thing that a run found out, declared once: a key of a row's `resolved`, of a
// context's `run`, or of a back end's `describe`.

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <wirelap/results/fields.hpp>
#include <wirelap/text/choices.hpp>

namespace wirelap {

/// How a fact is merged when several rows become one. The merged row starts as a copy of one row.
enum class Merge : unsigned char {
  keep,      ///< The copied value stays.
  majority,  ///< A copied flag becomes true only if it is true in over half of the rows.
  all,       ///< A copied flag becomes true only if it is true in every row.
  any,       ///< Where the copy has no value, it gets that of the first row that has one.
  mark,      ///< The flag is present if it is true in over half of the rows, and otherwise absent.
  drop,      ///< The merged row has no value.
};

/// When a fact shows that the run did not meet the param of the same name, such as a smaller window
/// than was asked. No clause passes on such a row.
enum class Shortfall : unsigned char { never, if_smaller, if_different };

/// Declare a fact as `inline constexpr`, in `wirelap::facts`. `T` is `bool`, an integer, `double`,
/// a string, an enumeration, or `Value` for a fact that may be a number or a text.
template <class T>
struct Fact {
  static constexpr bool is_integer = std::integral<T> && !std::same_as<T, bool>;

  const char* name;            ///< The key in results files.
  const char* spellings = "";  ///< An enumeration's names, in order: "direct|staged".
  Merge merge = std::same_as<T, bool> ? Merge::majority : Merge::keep;
  /// The fact describes one launch only. A median of rows drops it, and contexts may differ in it.
  bool of_one_launch = false;
  Shortfall shortfall = Shortfall::never;

  /// Returns nothing if `fields` lack the fact, or hold no `T` under its name.
  [[nodiscard]] std::optional<T> find(const Fields& fields) const {
    const auto found = fields.find(name);
    return found == fields.end() ? std::nullopt : from_stored(found->second);
  }
  /// Whether the flag is known to be true.
  [[nodiscard]] bool holds(const Fields& fields) const
    requires std::same_as<T, bool>
  {
    return find(fields) == true;
  }
  /// Whether `fields` hold the fact's key, with a value of any type.
  [[nodiscard]] bool is_in(const Fields& fields) const { return fields.contains(name); }
  /// The fact's value as text for people, whatever its type, or `otherwise` if it is absent.
  [[nodiscard]] std::string text(const Fields& fields, std::string_view otherwise = "") const {
    return text_of(fields, name, otherwise);
  }

  void set(Fields& fields, const T& value) const
    requires(!is_integer)
  {
    fields[name] = to_stored(value);
  }
  void set(Fields& fields, std::integral auto value) const
    requires is_integer
  {
    fields[name] = value;
  }
  void clear(Fields& fields) const { fields.erase(name); }

  [[nodiscard]] Value to_stored(const T& value) const {
    if constexpr (std::is_enum_v<T>) {
      return detail::choice_at(spellings, static_cast<std::size_t>(value));
    } else {
      return value;
    }
  }
  [[nodiscard]] std::optional<T> from_stored(const Value& value) const {
    if constexpr (std::same_as<T, Value>) {
      return value;
    } else if constexpr (std::is_enum_v<T>) {
      for (std::size_t place = 0; !detail::choice_at(spellings, place).empty(); ++place) {
        if (value == Value(detail::choice_at(spellings, place))) return static_cast<T>(place);
      }
      return std::nullopt;
    } else if constexpr (is_integer) {
      const auto* held = std::get_if<std::int64_t>(&value.variant());
      if (held == nullptr || !std::in_range<T>(*held)) return std::nullopt;
      return static_cast<T>(*held);
    } else {
      // A file may hold a whole number without its decimal point.
      if constexpr (std::same_as<T, double>) {
        if (std::holds_alternative<std::int64_t>(value.variant())) return value.number();
      }
      const T* held = std::get_if<T>(&value.variant());
      return held != nullptr ? std::optional(*held) : std::nullopt;
    }
  }
};

/// A fact without its type, for a test, a back end or a view to list.
struct AnyFact {
  template <class T>
  constexpr AnyFact(const Fact<T>& fact)  // NOLINT(google-explicit-constructor): lists hold any.
      : name(fact.name),
        merge(fact.merge),
        of_one_launch(fact.of_one_launch),
        shortfall(fact.shortfall) {}

  std::string_view name;
  Merge merge;
  bool of_one_launch;
  Shortfall shortfall;
};

}  // namespace wirelap
