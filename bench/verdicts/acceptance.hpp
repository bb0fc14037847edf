#pragma once

// The one judge of a contract's clauses. A clause passes only where the evidence shows each part of
// it. reports/scorecard.hpp presents the outcome.

#include <span>
#include <string>
#include <vector>

#include "files/subjects.hpp"
#include "verdicts/clauses.hpp"

namespace wirelap {

/// Why a case has no value to judge.
struct Absence {
  std::string what;  ///< Stands in for the figure, as in "skipped".
  std::string why;

  [[nodiscard]] std::string text() const { return what + ": " + why; }
};

/// The check of one case that a clause covers, or may cover. Its launches' median is checked.
struct RowCheck {
  const Launches* job;
  CaseKey key;
  std::size_t launches = 0;
  bool is_discovered = false;
  std::optional<double> value{};
  std::optional<Interval> ci{};
  /// Distance to the nearer end of `Clause::allowed`; negative outside, and absent without a value.
  std::optional<double> margin{};
  bool straddles = false;  ///< `ci` reaches across an end of `Clause::allowed`.
  std::optional<Absence> absence{};
  std::string shortfall{};  ///< Why the row misses whatever its value, as in "data not verified".

  [[nodiscard]] bool passes() const { return margin && *margin >= 0 && shortfall.empty(); }
  [[nodiscard]] bool borderline() const { return straddles && shortfall.empty(); }
};

struct ClauseCheck {
  const Clause* clause;
  std::vector<RowCheck> rows{};
  std::vector<std::string> gaps{};  ///< A sentence for each part of the clause that no row shows.

  [[nodiscard]] bool passes() const;
  /// Whether other values within the rows' intervals could reverse the verdict.
  [[nodiscard]] bool borderline() const;
  /// The row that the scorecard shows: the least margin, misses first. Null without rows.
  [[nodiscard]] const RowCheck* worst() const;
};

/// The verdict on one subject.
struct Scorecard {
  const Subject* subject;
  std::vector<ClauseCheck> clauses{};  ///< Without those that are for another variant.
  std::vector<Damage> damage{};        ///< The gravest comes first.
  std::size_t rows = 0;
  std::size_t unverified = 0;
  std::vector<std::string> failed{};  ///< A sentence for each row that failed with an error.
  std::vector<std::string> warnings{};
  /// Set by a campaign under --fail-if-slower, where this variant fails against the first.
  std::string regression{};

  [[nodiscard]] bool passes() const;
  /// The fewest launches that any figure rests on, or 0 where there is none.
  [[nodiscard]] std::size_t launches() const;
};

struct Acceptance {
  std::span<const Launches> jobs;
  std::span<const Clause> clauses;
  std::vector<Scorecard> subjects{};
  std::vector<std::string> warnings{};  ///< About the clauses, and so about every subject.

  [[nodiscard]] bool passes() const;
};

JobPicking ways_to_pick_jobs(std::span<const Clause> clauses);

/// Judges each subject alone. `subjects` are from `subjects_of`. The result points into them and
/// into `clauses`.
Acceptance judge(std::span<const Subject> subjects, std::span<const Clause> clauses,
                 const Registry& registry);

}  // namespace wirelap
