#pragma once

#include <string>

#include "present/grid.hpp"

namespace wirelap {

inline constexpr std::size_t page_width = 100;

/// Right-aligned columns. Groups that do not fit the page continue in a further block.
std::string to_text(const Grid& grid);

/// With a space for each control character.
std::string printable(std::string text);

/// One printable paragraph, wrapped to the page.
std::string paragraph(std::string text, std::size_t indent = 0);

}  // namespace wirelap
