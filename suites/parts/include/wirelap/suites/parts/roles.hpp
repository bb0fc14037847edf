#pragma once

#include <vector>
#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/suites/axes.hpp>

namespace wirelap::detail {

/// Returns the `Site` of `rank` among `ranks`. The members that `Roles` sets, such as `peer` and
/// `origin`, keep their defaults.
Site site_of(const Case& planned, int rank, int ranks);
/// Returns the `Site` of rank 0 of the job, or under `--groups` of the largest group.
Site site_of(const Case& planned);

/// Who does what in a case, from this rank's point of view.
class Roles {
 public:
  /// Ranks work in pairs, as `--pairs` says. With `both_ways`, each is origin and target.
  Roles(const Case& planned, const Job& job, bool both_ways);
  /// Pairs the ranks up or makes them join a collective, as the operation's shape requires.
  Roles(const Case& planned, const Job& job, const OperationInfo& info, bool both_ways);
  Roles(const Roles&) = delete;  // `site` points into this object's vectors.
  Roles& operator=(const Roles&) = delete;

  /// Whether this rank is in no pair or group.
  [[nodiscard]] bool idle() const { return !site.origin && !site.target; }
  /// Adds the peer, and the facts and warnings about the pairs or the grid, to `traits`.
  void describe(CaseTraits& traits) const;

  Site site;
  std::optional<int> group;  ///< The number of this rank's group, under `--groups`.
  bool leads = false;        ///< This rank is the first of its pair.
  /// This rank makes calls: as an origin, in a collective, or for its part in an RMA epoch.
  bool issues = false;
  bool target_is_passive = false;  ///< The operation is one-sided, and its target calls nothing.
  bool meets_in_group = false;  ///< The barriers between collectives span only this rank's group.
  MemoryKind memory = MemoryKind::host;  ///< Where this rank's buffers are.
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
