#pragma once

// The parts of every HTML page. Each takes plain text and returns HTML. A `kind` is a CSS class.

#include <string>
#include <vector>

#include "reports/assessment.hpp"
#include "reports/grid.hpp"

namespace wirelap::html {

/// Returns a whole page around `body`, which is HTML already.
std::string page(const std::string& title, const std::string& body);

std::string element(std::string_view tag, std::string_view kind, const std::string& text);
/// Returns a <ul>, or an empty string if there are no items.
std::string list_of(std::string_view kind, const std::vector<std::string>& items);
std::string table_of(const Grid& grid, std::string_view kind = "");
std::string table_of(const NamedTexts& texts, std::string_view kind);
std::string commands_of(const std::vector<std::string>& lines);

/// Returns `inner`, which is HTML already. If `lines` exceeds `most`, a screen hides it until
/// `title` is clicked. It always appears on paper.
std::string folded_beyond(std::size_t most, std::size_t lines, const std::string& title,
                          const std::string& inner);

/// Makes a page's headings, and then a table of contents that links to them.
class Contents {
 public:
  /// `prefix` starts each heading's id, and must differ between the `Contents` of one page.
  explicit Contents(std::string prefix = "part") : prefix_(std::move(prefix)) {}

  std::string heading(std::string_view tag, const std::string& text);
  /// Returns the table of contents, or an empty string if there are under two headings.
  [[nodiscard]] std::string list() const;

 private:
  std::string prefix_;
  std::vector<std::string> links_;
};

/// The CSS class that gives a tone its colour.
const char* class_of(Tone tone);

/// Returns an <svg> of the scale, for the column's heading, and then one for each bar.
std::vector<std::string> draw(const Bars& bars, const std::vector<Tone>& tones);

}  // namespace wirelap::html
