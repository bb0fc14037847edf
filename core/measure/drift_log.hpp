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

  /// Replaces what the log holds of `group`. `rows` have been through `judge_samples`, and
  /// `sampled` is any of the group's cases that is ok.
  void set(const Group& group, std::span<const Row> rows, const detail::CaseState& sampled);
  /// Says when the machine was unsteady, by how much, and what to do; empty if it was steady.
  /// `spoiled` counts the rows that are marked unsteady.
  [[nodiscard]] std::string warning(std::size_t spoiled) const;
  [[nodiscard]] std::size_t spoiled_rows() const;

  /// One pass of one group.
  struct Visit {
    double start = 0;  ///< In seconds from the start of the run.
    double end = 0;
    double factor = 1;  ///< The median of the group's `pass_factors` that are not 1, or else 1.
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
