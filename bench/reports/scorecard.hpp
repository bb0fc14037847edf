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
  // These three figures are in the clause's unit. A missing one is empty, or says why it is
  // missing.
  std::string measured{};
  std::string interval{};
  std::string margin{};
  std::string verdict{};
  std::string note{};  ///< The case that is shown, and why it misses if its figure does not say.
  bool passes = false;
  Tone tone = Tone::bad;
  const ClauseCheck* check = nullptr;
};

/// Returns a line for each clause. If data was wrong or a run is unfinished, a missed line without
/// a `check` follows, so that no reader takes a table of passes for a pass.
std::vector<ScoreLine> score_lines(const Acceptance& acceptance);

/// Returns text such as "MISS: 2 of 5 clauses missed".
std::string overall_verdict(const Acceptance& acceptance);
/// Describes the system, the date, the limits files and the number of launches.
NamedTexts about_acceptance(const Acceptance& acceptance);

}  // namespace wirelap
