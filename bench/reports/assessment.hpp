#pragma once

// What `check`, `compare` or `trend` has found, before it is printed as text, HTML or Markdown.

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "reports/grid.hpp"

namespace wirelap {

/// Pairs of a name and its text, such as {"Date", "2026-03-01 14:05 UTC"}.
using NamedTexts = std::vector<std::pair<std::string, std::string>>;

/// The cases behind one line of a table. Text output shows only the doubtful and the bad ones.
struct Breakdown {
  std::string heading;
  std::string subject;
  Grid grid;
  std::vector<std::string> faults{};
  std::vector<std::string> sources{};
};

struct Assessment {
  std::string title;
  std::string verdict;
  Tone tone = Tone::plain;
  std::optional<Grid> opening{};  ///< A table that comes before all else, with its `key` below it.
  NamedTexts about{};
  std::vector<std::string> findings{};
  std::vector<std::string> warnings{};
  std::vector<Grid> tables{};
  std::string legend{};
  std::vector<Breakdown> breakdowns{};
  std::vector<std::pair<std::string, std::vector<std::string>>> lists{};
  std::vector<std::string> commands{};  ///< Shell commands that reproduce the results.
  std::string charts{};                 ///< HTML, which only a page shows.
  bool is_signed = false;               ///< A page has a place to sign.
};

/// The breakdown's doubtful and bad cases. Nothing if it has none, or a lone case that would only
/// repeat the main table.
std::optional<Grid> doubts_in(const Breakdown& breakdown);

/// Returns plain text. The first assessment's verdict comes last, where it stays on the screen.
std::string write_table(std::span<const Assessment> assessments);
/// Returns one HTML page without scripts, on which each legend stands once.
std::string write_html(std::span<const Assessment> assessments);
/// Returns GitHub's Markdown.
std::string write_markdown(std::span<const Assessment> assessments);

}  // namespace wirelap
