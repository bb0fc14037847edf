#pragma once

// The parts that every page is made of. Each takes plain text, and gives HTML.

#include <string>
#include <vector>

#include "reports/assessment.hpp"
#include "reports/grid.hpp"

namespace wirelap::html {

/// A whole file, around a body that is HTML already.
std::string page(const std::string& title, const std::string& body);

std::string element(std::string_view tag, std::string_view kind, const std::string& text);
/// Nothing without items.
std::string list_of(std::string_view kind, const std::vector<std::string>& items);
std::string table_of(const Grid& grid, std::string_view kind = "");
std::string table_of(const NamedTexts& texts, std::string_view kind);
std::string commands_of(const std::vector<std::string>& lines);

/// `inner`, which is HTML already. With over `most` lines it is hidden behind `title` on a screen,
/// until that is clicked. It is always printed.
std::string folded_beyond(std::size_t most, std::size_t lines, const std::string& title,
                          const std::string& inner);

/// Gives a page its headings, and then a list of links to them.
class Contents {
 public:
  /// `prefix` tells the lists of one page apart.
  explicit Contents(std::string prefix = "part") : prefix_(std::move(prefix)) {}

  std::string heading(std::string_view tag, const std::string& text);
  /// Nothing for under two headings.
  [[nodiscard]] std::string list() const;

 private:
  std::string prefix_;
  std::vector<std::string> links_;
};

/// The class that gives a tone its colour.
const char* class_of(Tone tone);

/// A picture for the heading, and then one for each bar.
std::vector<std::string> draw(const Bars& bars, const std::vector<Tone>& tones);

}  // namespace wirelap::html
