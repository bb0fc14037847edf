#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wirelap {

struct Quantity {
  double number = 0;
  std::string unit;  ///< As written, without spaces, and with a micro sign as "u".
};

/// A finite number and whatever follows it; nothing if the text does not start with one.
std::optional<Quantity> split_quantity(std::string_view text);

}  // namespace wirelap
