#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <wirelap/text/units.hpp>

namespace wirelap {

struct Quantity {
  double number = 0;
  std::string unit;  ///< As written, without spaces, and with a micro sign as "u".
};

/// A finite number and whatever follows it; nothing if the text does not start with one.
std::optional<Quantity> split_quantity(std::string_view text);

/// Adds `first`, or the sizes that double from it up to `last`, where `sizes` lacks them.
void add_sizes(std::vector<Size>& sizes, std::uint64_t first, std::optional<std::uint64_t> last);

}  // namespace wirelap
