#pragma once

// One side of a comparison: a job's cases, and the figures that its launches give them.

#include <map>
#include <string>
#include <vector>

#include "verdicts/cases.hpp"

namespace wirelap {

/// Which number of a row is compared. Other programs' logs hold means, often over the ranks too.
struct Figure {
  std::string metric;
  bool is_mean = false;

  /// Nothing if the row is not ok, or lacks the figure.
  [[nodiscard]] std::optional<double> in(const Row& row) const;
  [[nodiscard]] std::vector<double> in(Rows rows) const;
};

/// The figure for `metric`. Where a side is from a log it is a mean, and a time is then the mean
/// over the ranks if both sides have that.
Figure figure_for(const std::string& metric, const CaseRows& base, const CaseRows& next);

/// A figure for each distinct launch. A saved median has lost those, so the ends of its interval
/// stand in for them, with the median itself between if it is of three or more.
std::vector<double> launch_figures(const CaseRows& own, const Figure& figure);

/// The case's figures by round. Launches that a campaign ran back to back have the same round.
std::map<std::string, double> by_round(const Launches& job, const CaseRows& own,
                                       const Figure& figure);

class JobCases {
 public:
  JobCases(const Launches& job, const Fields& params_of_method);

  /// Returns the case with `key`, or else the nearest that differs only in `params_of_method`, if
  /// that case or `key` is from a log. If there is neither, the result has no rows.
  [[nodiscard]] CaseRows find(const CaseKey& key, bool from_log) const;
  /// Whether a case has this key with any size.
  [[nodiscard]] bool has_series(CaseKey key) const;

  std::vector<CaseRows> cases;  ///< In order of first appearance, without the rare ones.

 private:
  [[nodiscard]] std::string work_of(CaseKey key) const;

  const Fields& params_of_method_;
  std::map<std::string, std::size_t> places_;
  std::multimap<std::string, std::size_t> places_by_work_;
  std::set<std::string> series_;
};

/// A sentence for each way in which the two sides of a case were measured differently.
std::vector<std::string> method_differences(const CaseRows& base, const CaseRows& next,
                                            const Figure& figure, const Fields& defaults);

}  // namespace wirelap
