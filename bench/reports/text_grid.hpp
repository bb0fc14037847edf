#pragma once

// Lays out tables and paragraphs for a terminal.

#include <string>

#include "reports/grid.hpp"

namespace wirelap {

inline constexpr std::size_t page_width = 100;

/// Lays out the grid. Columns that do not fit the page continue in a further block, by whole groups
/// where possible.
std::string to_text(const Grid& grid);

/// Replaces each control character by a space.
std::string printable(std::string text);

/// Returns `text` as one `printable` paragraph, wrapped to the page.
std::string paragraph(std::string text, std::size_t indent = 0);

}  // namespace wirelap
