#pragma once

// The parts that every page is made of. Each takes plain text, and gives HTML.

#include <string>
#include <vector>

#include "present/grid.hpp"

namespace wirelap::html {

/// A whole file, around a body that is HTML already.
std::string page(const std::string& title, const std::string& body);

std::string element(std::string_view tag, std::string_view kind, const std::string& text);
/// Nothing without items.
std::string list_of(std::string_view kind, const std::vector<std::string>& items);
std::string table_of(const Grid& grid, std::string_view kind = "");
std::string commands_of(const std::vector<std::string>& lines);

/// The class that gives a tone its colour.
const char* class_of(Tone tone);

/// A picture for the heading, and then one for each bar.
std::vector<std::string> draw(const Bars& bars, const std::vector<Tone>& tones);

}  // namespace wirelap::html
