#pragma once

// What `--groups` makes of a job. Each group runs the collective as a team of its own.

#include <string>
#include <vector>
#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/suites/axes.hpp>

namespace wirelap::detail {

/// Groups are numbered from 0, and none is empty.
struct Grouping {
  Grouping(const axes::Groups& groups, const Placement& placement);

  static constexpr int none = -1;

  [[nodiscard]] int group_of(int rank) const { return by_rank[static_cast<std::size_t>(rank)]; }
  [[nodiscard]] int size_of(int group) const { return sizes[static_cast<std::size_t>(group)]; }
  /// Its rank in its group.
  [[nodiscard]] int place_of(int rank) const { return places[static_cast<std::size_t>(rank)]; }

  std::vector<int> by_rank;  ///< `none` for a rank that idles.
  std::vector<int> places;
  std::vector<int> sizes;
};

// The plan passes these to a case that has groups, so that all ranks size their windows alike.
inline constexpr Axis<std::uint64_t> smallest_group{
    .name = "smallest_group", .parse = count_between<1, INT32_MAX>, .kind = AxisKind::label};
inline constexpr Axis<std::uint64_t> largest_group{
    .name = "largest_group", .parse = smallest_group.parse, .kind = AxisKind::label};

/// Passes those two to `planned`, and tells why it cannot run in its groups, if so.
std::string plan_groups(Case& planned, const Placement& placement);

/// Adds what a row tells of the groups, and of the slowest one. `placement` must outlive `traits`.
void describe_groups(const axes::Groups& groups, const Placement& placement, CaseTraits& traits);

/// Whose interval lies over 10% above those of all others. There must be two or more.
std::optional<int> standing_out(std::vector<std::pair<Interval, int>> times);

}  // namespace wirelap::detail
