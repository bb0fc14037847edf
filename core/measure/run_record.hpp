#pragma once

#include <set>
#include <wirelap/session.hpp>

#include "measure/drift_log.hpp"
#include "measure/group_state.hpp"
#include "measure/open_backends.hpp"

namespace wirelap {

/// Turns the visits of one run into its results, and tells an observer on the way. Every call is
/// collective.
class RunRecord {
 public:
  RunRecord(Job& job, const Registry& registry, const Plan& plan, Observer& observer);

  /// Call after each visit, while its back ends are open. After the group's last visit, `own` holds
  /// the rows.
  void add_visit(GroupState& own, const OpenBackends& backends);
  /// Adds to the context what only a whole pass tells.
  void end_pass();
  /// Takes the rows of finished groups.
  void add_rows(std::span<GroupState> groups);
  [[nodiscard]] std::span<const Row> rows() const { return results_.rows; }
  /// Calls each test's `conclude` on its rows, and gives the results.
  Results finish();

 private:
  void note_drift(std::size_t spoiled_rows);

  Job& job_;
  const Registry& registry_;
  const Plan& plan_;
  Observer& observer_;
  DriftLog drift_;
  std::set<int> numa_nodes_;  ///< The NUMA nodes of this rank's buffers.
  Results results_;
  bool is_first_visit_ = true;
  Duration next_drift_note_{};
};

}  // namespace wirelap
