#pragma once

// Splits a job's ranks for `--groups`. Each group of ranks runs the collective as its own team.

#include <string>
#include <vector>
#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/suites/axes.hpp>

namespace wirelap::detail {

/// The group of each rank. Groups are numbered from 0, and none is empty.
struct Grouping {
  Grouping(const axes::Groups& groups, const Placement& placement);

  static constexpr int none = -1;

  [[nodiscard]] int group_of(int rank) const { return by_rank[static_cast<std::size_t>(rank)]; }
  [[nodiscard]] int size_of(int group) const { return sizes[static_cast<std::size_t>(group)]; }
  /// Returns the number that the job's `rank` has within its group.
  [[nodiscard]] int place_of(int rank) const { return places[static_cast<std::size_t>(rank)]; }
  /// Returns the ranks of each group.
  [[nodiscard]] std::vector<std::vector<int>> members() const;

  std::vector<int> by_rank;  ///< Each rank's group, or `none` if the rank idles.
  std::vector<int> places;
  std::vector<int> sizes;
};

// The sizes of the smallest and largest group. The plan passes them to a case that has groups, so
// that all ranks choose the same window.
inline constexpr Axis<std::uint64_t> smallest_group{
    .name = "smallest_group", .parse = count_between<1, INT32_MAX>, .kind = AxisKind::label};
inline constexpr Axis<std::uint64_t> largest_group{
    .name = "largest_group", .parse = smallest_group.parse, .kind = AxisKind::label};

/// Stores the sizes of the smallest and the largest group of ranks in `planned`. Returns why the
/// case cannot run in its groups, or an empty string.
std::string plan_rank_groups(Case& planned, const Placement& placement);

/// Adds the facts about the groups, and about the slowest one. `placement` must outlive `traits`.
void describe_groups(const axes::Groups& groups, const Placement& placement, CaseTraits& traits);

/// Returns the number of the rank or group whose interval lies over 10% above all others, if there
/// is one. `times` must have two or more entries.
std::optional<int> standing_out(std::vector<std::pair<Interval, int>> times);

}  // namespace wirelap::detail
