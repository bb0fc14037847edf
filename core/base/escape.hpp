#pragma once

// Users' text stays text.

#include <string>
#include <string_view>

namespace wirelap {

/// For an element or an attribute of HTML or XML.
std::string escaped(std::string_view text);

/// Quoted where CSV needs it, and with an apostrophe where a spreadsheet would see a formula.
std::string csv_text(std::string text);

}  // namespace wirelap
