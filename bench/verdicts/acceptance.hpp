#pragma once

// Checks results against a contract's clauses. reports/scorecard.hpp presents the outcome.

#include <span>
#include <string>
#include <vector>

#include "results/declared_facts.hpp"
#include "verdicts/clauses.hpp"

namespace wirelap {

/// Why a clause has no value to judge.
struct Absence {
  std::string what;  ///< Stands in for the figure, as in "skipped" or "no row".
  std::string why;

  [[nodiscard]] std::string text() const { return what + ": " + why; }
};

/// The check of one case that a clause covers. With several launches, their median is checked.
struct RowCheck {
  const Launches* job;
  CaseKey key;
  std::optional<double> value{};
  std::optional<Interval> ci{};
  /// Distance to the nearer end of `Clause::allowed`; negative outside.
  std::optional<double> margin{};
  bool passes = false;
  bool borderline = false;  ///< `ci` reaches across an end of `Clause::allowed`.
  std::optional<Absence> absence{};
  std::string shortfall{};  ///< Why the row misses whatever its value, as in "data not verified".
};

struct ClauseCheck {
  Clause clause;
  std::vector<RowCheck> rows{};
  std::string why_none{};  ///< Why the clause covers no row, if `rows` is empty.

  [[nodiscard]] bool passes() const;
  /// Whether other values within the rows' intervals could reverse the verdict.
  [[nodiscard]] bool borderline() const;
  /// The row that the scorecard shows: the least margin, misses first. Null without rows.
  [[nodiscard]] const RowCheck* worst() const;
};

struct Acceptance {
  std::span<const Launches> jobs;
  std::vector<ClauseCheck> clauses{};
  std::size_t rows = 0;
  std::size_t unverified = 0;
  // Each entry of these lists is a sentence for the report.
  std::vector<std::string> wrong_data{};
  std::vector<std::string> failed{};      ///< Rows that failed in another way.
  std::vector<std::string> unfinished{};  ///< Jobs whose results are incomplete.
  std::vector<std::string> warnings{};

  [[nodiscard]] bool is_sound() const { return wrong_data.empty() && unfinished.empty(); }
  [[nodiscard]] bool passes() const;
};

/// The result points into `jobs`, which must outlive it.
Acceptance check_clauses(std::span<const Launches> jobs, const std::vector<Clause>& clauses,
                         DeclaredFacts declared);

}  // namespace wirelap
