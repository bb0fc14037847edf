#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <wirelap/error.hpp>

namespace wirelap {

std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
std::string lower_case(std::string_view text);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator = ", ");

/// The number of characters in UTF-8 text.
std::size_t width_of(std::string_view text);

/// "1 row", "2 rows". `several` is the plural, for a word that does not just add an s.
std::string counted(std::size_t count, std::string_view one, std::string_view several = "");

/// Joins up to four items, and shortens a longer list to "FIRST to LAST".
std::string abridged(const std::vector<std::string>& items);

/// Appends `item` unless it is there already.
void add_once(std::vector<std::string>& items, const std::string& item);

/// The error "unknown KIND 'WORD'". It suggests a close word of `known`, or else lists them all.
UsageError unknown_word(std::string_view kind, std::string_view word,
                        std::span<const std::string> known);

/// Breaks at spaces into lines of at most `width`; lines after the first are indented.
std::string wrap(std::string_view text, std::size_t width, std::size_t indent);

}  // namespace wirelap
