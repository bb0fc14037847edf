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
  const Scorecard* card = nullptr;
  const ClauseCheck* check = nullptr;
  const RowCheck* row = nullptr;  ///< The row whose figures are shown, if any.
};

/// Returns a line for each clause. If anything else keeps the subject from passing, a missed line
/// without a `check` follows, so that no reader takes a table of passes for a pass.
std::vector<ScoreLine> score_lines(const Acceptance& acceptance, const Scorecard& card);
/// For each of those lines, the one of the subject that does worst in it.
std::vector<ScoreLine> worst_lines(const Acceptance& acceptance);

Tone tone_of(const Acceptance& acceptance, const Scorecard& card);
/// The table of several subjects side by side, with their scores and ranks.
Assessment overview_of(const Acceptance& acceptance);

/// What the ends beside a figure are. Two to five launches have a range, and no interval.
const char* interval_heading(const Scorecard& card);

/// The fewest launches that the verdict on `cards` rests on.
std::size_t launches_of(std::span<const Scorecard> cards);
/// The verdict on one subject or on all, such as "MISS: 2 of 5 clauses missed".
std::string headline_of(std::span<const Scorecard> cards);
/// Describes the system, the date, the limits files and the number of launches.
NamedTexts about_acceptance(const Acceptance& acceptance, std::span<const Launches> jobs);
NamedTexts about_subject(const Acceptance& acceptance, const Scorecard& card);
/// Sentences on what the subject's verdict is worth, or why it misses whatever its figures.
std::vector<std::string> caveats_of(const Scorecard& card);
/// The subject's warnings, and then those about the clauses.
std::vector<std::string> warnings_of(const Acceptance& acceptance, const Scorecard& card);

}  // namespace wirelap
