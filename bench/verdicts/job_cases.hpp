#pragma once

// One side of a comparison: a job's cases, and the times that its launches give them.

#include <map>
#include <string>
#include <vector>

#include "files/folders.hpp"

namespace wirelap {

/// One case's rows on one side of a comparison, one for each launch that has the case.
struct CaseRows {
  CaseKey key;
  std::vector<const Row*> rows{};
  /// Each row's round: equal for launches that a campaign ran back to back, and otherwise empty.
  std::vector<std::string> rounds{};
  std::ptrdiff_t of_unfinished = 0;  ///< Rows of launches that did not finish.

  [[nodiscard]] bool is_imported() const;
  [[nodiscard]] bool has_a_time() const;
};

/// Which of a row's times is compared. Other programs' logs hold means, often over the ranks too.
enum class Figure : unsigned char { median_of_slowest, mean_of_slowest, mean_over_ranks };

/// Chooses the median, unless a side is from a log: then a mean, over the ranks if both have it.
Figure figure_for(const CaseRows& base, const CaseRows& next);

struct CaseTimes {
  CaseTimes(const CaseRows& own, Figure figure);

  std::vector<double> logs;                ///< The logarithm of each time that the rows have.
  std::map<std::string, double> by_round;  ///< The logarithms that have a round, keyed by it.
};

class JobCases {
 public:
  JobCases(const Launches& job, const Fields& params_of_method);

  /// Returns the case with `key`, or else the nearest that differs only in `params_of_method`, if
  /// that case or `key` is from a log. If there is neither, the result has no rows.
  [[nodiscard]] CaseRows find(const CaseKey& key, bool from_log) const;

  std::vector<CaseRows> cases;  ///< In order of first appearance.

 private:
  [[nodiscard]] std::string work_of(CaseKey key) const;

  const Fields& params_of_method_;
  std::map<std::string, std::size_t> places_;
  std::multimap<std::string, std::size_t> places_by_work_;
};

/// A sentence for each way in which the two sides of a case were measured differently.
std::vector<std::string> method_differences(const CaseRows& base, const CaseRows& next,
                                            Figure figure, const Fields& defaults);

}  // namespace wirelap
