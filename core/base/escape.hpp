#pragma once

// Escapes users' text, so that a report never reads it as markup or as a formula.

#include <string>
#include <string_view>

namespace wirelap {

/// Escapes `text` for an element or an attribute of HTML or XML. A byte that is not UTF-8, and a
/// character that XML forbids, is replaced.
std::string escaped(std::string_view text);

/// `text` as a CSV field: quoted if need be, and with an apostrophe if it looks like a formula.
std::string csv_text(std::string text);

}  // namespace wirelap
