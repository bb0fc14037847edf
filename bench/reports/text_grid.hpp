#pragma once

#include <string>

#include "reports/grid.hpp"

namespace wirelap {

inline constexpr std::size_t page_width = 100;

/// Right-aligned columns. What does not fit the page continues in a further block, by whole groups
/// where it can.
std::string to_text(const Grid& grid);

/// With a space for each control character.
std::string printable(std::string text);

/// One printable paragraph, wrapped to the page.
std::string paragraph(std::string text, std::size_t indent = 0);

}  // namespace wirelap
