#pragma once

// What `check` or `compare` has found, before it is printed as text or as HTML.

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
  NamedTexts about{};
  std::vector<std::string> findings{};
  std::vector<std::string> warnings{};
  std::vector<Grid> tables{};
  std::string legend{};
  std::vector<Breakdown> breakdowns{};
  std::vector<std::pair<std::string, std::vector<std::string>>> lists{};
  std::vector<std::string> commands{};  ///< Shell commands that reproduce the results.
};

/// Returns plain text. The verdict comes last, where it stays on the screen.
std::string write_table(const Assessment& assessment);
/// Returns one HTML page without scripts. Each assessment has its verdict at the top.
std::string write_html(std::span<const Assessment> assessments);

}  // namespace wirelap
