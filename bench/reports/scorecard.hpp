#pragma once

// The scorecard's one table, which every format shows.

#include <string>
#include <vector>

#include "reports/assessment.hpp"
#include "verdicts/acceptance.hpp"

namespace wirelap {

struct ScoreLine {
  std::string name{};
  std::string promised{};
  // In the clause's unit, or else why there is none, or empty.
  std::string measured{};
  std::string interval{};
  std::string margin{};
  std::string verdict{};
  std::string note{};  ///< Whose figure it is, and why it misses if the figure does not show that.
  bool passes = false;
  Tone tone = Tone::bad;
  const ClauseCheck* check = nullptr;
};

/// A line for each clause. One more follows, without a `check`, if the results themselves are
/// unsound, since then no reader may take a table of passes for a pass.
std::vector<ScoreLine> score_lines(const Acceptance& acceptance);

/// As in "MISS: 2 of 5 clauses missed".
std::string overall_verdict(const Acceptance& acceptance);
/// The system, the date and the limits files.
NamedTexts about_acceptance(const Acceptance& acceptance);

}  // namespace wirelap
