#pragma once

// Scores and ranks the subjects of a tender. docs/reference/clauses.md has the formula.

#include <optional>
#include <vector>

#include "verdicts/acceptance.hpp"

namespace wirelap {

struct Standing {
  /// Absent where the evidence is damaged or lacks a scored clause's figure, or none is scored.
  std::optional<double> score{};
  Interval interval{};   ///< The scores at the worse and at the better ends of the rows' intervals.
  std::size_t rank = 1;  ///< One more than the number of subjects that are surely ahead.
};

/// Whether the clause counts towards the scores: it has a weight and a bound above 0, and it is for
/// every subject.
bool is_scored(const Acceptance& acceptance, const Clause& clause);

/// One for each subject, in their order.
std::vector<Standing> standings_of(const Acceptance& acceptance);

}  // namespace wirelap
