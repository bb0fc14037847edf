#pragma once

// One side of a comparison: a job's cases, and the times that its launches give them.

#include <map>
#include <string>
#include <vector>

#include "files/folders.hpp"

namespace wirelap {

/// One case on one side.
struct CaseRows {
  CaseKey key;
  std::vector<const Row*> rows{};
  /// For each row. Equal for launches that a campaign made back to back, and empty for others.
  std::vector<std::string> rounds{};
  std::ptrdiff_t of_unfinished = 0;  ///< Rows of launches that did not finish.

  [[nodiscard]] bool is_imported() const;
  [[nodiscard]] bool has_a_time() const;
};

/// Which of a row's times is compared. A log's are means, and often over the ranks too.
enum class Figure : unsigned char { median_of_slowest, mean_of_slowest, mean_over_ranks };

/// One that both sides have, if there is one.
Figure figure_for(const CaseRows& base, const CaseRows& next);

struct CaseTimes {
  CaseTimes(const CaseRows& own, Figure figure);

  std::vector<double> logs;                ///< Of the times of the rows that have one.
  std::map<std::string, double> by_round;  ///< The same, by their round.
};

class JobCases {
 public:
  JobCases(const Launches& job, const Fields& params_of_method);

  /// The case with this key. Where either is from a log, and there is none, the nearest that
  /// differs only in params of the method. It has no rows, if there is neither.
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
