#pragma once

// Results held against clauses, and the scorecard that tells the outcome.

#include <span>
#include <string>
#include <vector>

#include "results/declared_facts.hpp"
#include "verdicts/clauses.hpp"

namespace wirelap {

/// One case that a clause covers. Of several launches, the median counts.
struct RowCheck {
  const Launches* job;
  CaseKey key;
  std::optional<double> value{};
  std::optional<Interval> ci{};
  std::optional<double> margin{};  ///< To the nearest allowed end, and negative beyond it.
  bool passes = false;
  bool borderline = false;  ///< Its interval straddles such an end.
  std::string absence{};    ///< Why there is no value.
  std::string shortfall{};  ///< Why the value does not count, whatever it is.
};

struct ClauseCheck {
  Clause clause;
  std::vector<RowCheck> rows{};
  std::string why_none{};  ///< Where it covers no row.

  [[nodiscard]] bool passes() const;
  /// The verdict could be the other one, within the intervals.
  [[nodiscard]] bool borderline() const;
  /// The row that the scorecard shows. Null if there is none.
  [[nodiscard]] const RowCheck* worst() const;
};

struct Acceptance {
  std::span<const Launches> jobs;
  std::vector<ClauseCheck> clauses{};
  std::size_t rows = 0;
  std::size_t unverified = 0;
  // A sentence for each.
  std::vector<std::string> wrong_data{};
  std::vector<std::string> failed{};      ///< Rows that failed in another way.
  std::vector<std::string> unfinished{};  ///< Jobs.
  std::vector<std::string> warnings{};

  [[nodiscard]] bool is_sound() const { return wrong_data.empty() && unfinished.empty(); }
  [[nodiscard]] bool passes() const;
};

/// It points into `jobs`.
Acceptance check_clauses(std::span<const Launches> jobs, const std::vector<Clause>& clauses,
                         DeclaredFacts declared);

}  // namespace wirelap
