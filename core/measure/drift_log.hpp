#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>
#include <wirelap/measure/plan.hpp>
#include <wirelap/results/series.hpp>

#include "measure/case_state.hpp"

namespace wirelap {

/// Puts every group's passes on one time line, to tell when the machine ran at another speed.
class DriftLog {
 public:
  explicit DriftLog(Duration run_start) : run_start_(run_start) {}

  /// All that is known of a group so far, in place of what was known before. `rows` have been
  /// judged, and `sampled` is any of its cases that is ok.
  void set(const Group& group, std::span<const Row> rows, const detail::CaseState& sampled);
  /// When the machine was unsteady, by how much, and what to do. Empty if it was not.
  [[nodiscard]] std::string warning(std::size_t spoiled) const;
  [[nodiscard]] std::size_t spoiled_rows() const;

  /// One pass of one group.
  struct Visit {
    double start = 0;  ///< In seconds from the start of the run.
    double end = 0;
    double factor = 1;  ///< As in `pass_factors`, for most of its rows.
    std::size_t samples = 0;
  };

 private:
  struct Entry {
    std::vector<Visit> visits;
    std::size_t spoiled_rows = 0;
  };

  Duration run_start_;
  std::map<const Group*, Entry> groups_;
};

/// The samples of `row`, cut into passes as those of its group's case `sampled` are.
Series times_of(const Row& row, const detail::CaseState& sampled);

}  // namespace wirelap
