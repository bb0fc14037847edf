#pragma once

// Escapes users' text, so that a report never reads it as markup or as a formula.

#include <string>
#include <string_view>

namespace wirelap {

/// Replaces each byte that is not UTF-8, and each character that XML forbids. Of the control
/// characters, only the newline stays.
std::string as_utf8(std::string_view text);

/// Escapes `text` for an element or an attribute of HTML or XML.
std::string escaped(std::string_view text);

/// Escapes `text` for a heading, a paragraph or a table's cell of GitHub's Markdown, in one line.
std::string markdown_text(std::string_view text);

/// `text` as a CSV field: quoted if need be, and with an apostrophe if it looks like a formula.
std::string csv_text(std::string text);

}  // namespace wirelap
