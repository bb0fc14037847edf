#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <wirelap/text/units.hpp>

namespace wirelap {

/// The integer that `text` starts with. Nothing if there is none, or if `T` cannot hold it.
template <class T>
std::optional<T> leading_number(std::string_view text) {
  T number{};
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

/// `text` as a number. Nothing if any of it is left over, as in "8K".
template <class T>
std::optional<T> number_in(std::string_view text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

struct Quantity {
  double number = 0;
  std::string unit;  ///< As written, without spaces, and with a micro sign as "u".
};

/// A finite number and whatever follows it; nothing if the text does not start with one.
std::optional<Quantity> split_quantity(std::string_view text);

/// Appends `first` or, with `last`, the sizes that double from `first` up to `last`. A size that
/// `sizes` already holds is not repeated.
void add_sizes(std::vector<Size>& sizes, std::uint64_t first, std::optional<std::uint64_t> last);

}  // namespace wirelap
