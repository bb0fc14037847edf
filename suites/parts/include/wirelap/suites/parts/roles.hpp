#pragma once

#include <vector>
#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/suites/axes.hpp>

namespace wirelap::detail {

/// The site of one of so many `ranks`, but for its role.
Site site_of(const Case& planned, int rank, int ranks);
/// That of the first rank of the job, or of the largest group.
Site site_of(const Case& planned);

/// Who does what in a case, from this rank's point of view.
class Roles {
 public:
  /// Ranks work in pairs, as `--pairs` says. With `both_ways`, each is origin and target.
  Roles(const Case& planned, const Job& job, bool both_ways);
  /// For an operation of any shape.
  Roles(const Case& planned, const Job& job, const OperationInfo& info, bool both_ways);
  Roles(const Roles&) = delete;  // `site` points into it.
  Roles& operator=(const Roles&) = delete;

  /// It is in no pair or group.
  [[nodiscard]] bool idle() const { return !site.origin && !site.target; }
  /// Tells who was paired with whom, or the grid.
  void describe(CaseTraits& traits) const;

  Site site;
  std::optional<int> group;  ///< Its number, under `--groups`.
  bool leads = false;        ///< It is the first rank of its pair.
  bool issues = false;       ///< As an origin, in a collective, or for its part in an RMA epoch.
  bool target_is_passive = false;  ///< The operation is one-sided, and its target calls nothing.
  bool meets_in_group = false;     ///< The barriers between its collectives are its group's alone.
  MemoryKind memory = MemoryKind::host;  ///< Of this rank's buffers.
  int pairs = 1;
  int directions = 1;

 private:
  void pair_up(const Case& planned, const Placement& placement, bool both_ways);
  void join_collective(const Case& planned, const Job& job, const OperationInfo& info);

  Fields resolved_;
  std::vector<std::string> warnings_;
  std::vector<int> block_sizes_;
  std::vector<int> block_offsets_;
  std::vector<int> counts_;
};

}  // namespace wirelap::detail
