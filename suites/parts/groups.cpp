#include "parts/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <wirelap/suites/facts.hpp>

#include "base/words.hpp"
#include "parts/participants.hpp"

namespace wirelap::detail {
namespace {

using By = axes::Groups::By;

/// Records the slowest group and the fastest group's time in `row`. A group's time is that of its
/// slowest rank. Only rank 0 has the ranks' times, so this does nothing on the others.
void name_slowest(const axes::Groups& groups, const Placement& placement, Row& row) {
  const Grouping grouping(groups, placement);
  std::map<int, Metric> times;
  for (const RankMetrics& own : row.per_rank) {
    const Metric& time = own.metrics.at("time");
    Metric& so_far = times[grouping.group_of(own.rank)];
    if (time.value > so_far.value) so_far = time;
  }
  if (times.empty()) return;
  const auto [fastest, slowest] =
      std::ranges::minmax_element(times, {}, [](const auto& own) { return own.second.value; });
  row.metrics["fastest_group_time"] = fastest->second;
  facts::slowest_group.set(row.resolved,
                           groups.by == By::host
                               ? Value(placement.hosts[static_cast<std::size_t>(slowest->first)])
                               : Value(slowest->first));
  std::vector<std::pair<Interval, int>> intervals;
  for (const auto& [group, time] : times) {
    if (time.ci) intervals.emplace_back(*time.ci, group);
  }
  facts::group_stands_out.set(row.resolved, intervals.size() == times.size() && times.size() > 1 &&
                                                standing_out(intervals) == slowest->first);
}

}  // namespace

Grouping::Grouping(const axes::Groups& groups, const Placement& placement)
    : by_rank(placement.host_of.size(), none), places(by_rank.size()) {
  std::vector<int> ranks_on_host(placement.hosts.size());
  for (int position = 0; const int rank : groups.order(placement.ranks())) {
    const int host = placement.host_of[static_cast<std::size_t>(rank)];
    const int local_rank = ranks_on_host[static_cast<std::size_t>(host)]++;
    const int group = groups.by == By::mod    ? position % groups.number
                      : groups.by == By::host ? host
                      : groups.by == By::rail ? local_rank
                                              : position / groups.number;
    if (std::cmp_equal(group, sizes.size())) sizes.push_back(0);
    by_rank[static_cast<std::size_t>(rank)] = group;
    places[static_cast<std::size_t>(rank)] = sizes[static_cast<std::size_t>(group)]++;
    ++position;
  }
}

std::vector<std::vector<int>> Grouping::members() const {
  std::vector<std::vector<int>> groups(sizes.size());
  for (int rank = 0; const int group : by_rank) {
    if (group != none) groups[static_cast<std::size_t>(group)].push_back(rank);
    ++rank;
  }
  return groups;
}

std::string plan_rank_groups(Case& planned, const Placement& placement) {
  const std::optional<axes::Groups> groups = axes::groups.find(planned);
  if (!groups) return "";
  if (groups->is_exact() && groups->number > placement.ranks())
    return fmt::format("--groups {} needs at least {} ranks", groups->stored().text(),
                       groups->number);
  const auto [fewest, most] = std::ranges::minmax(Grouping(*groups, placement).sizes);
  smallest_group.pass_to(planned, static_cast<std::uint64_t>(fewest));
  largest_group.pass_to(planned, static_cast<std::uint64_t>(most));
  if (most < 2) {
    return fmt::format(
        "with --groups {} every group has one rank, so no data crosses between ranks; {}",
        groups->stored().text(),
        groups->by == By::host   ? "start several ranks on a host"
        : groups->by == By::rail ? "use several hosts"
                                 : "make the groups larger");
  }
  const int root = axes::root.of(planned).rank;
  if (root < fewest) return "";
  return fmt::format("--root counts within each group, and one has only {}",
                     counted(static_cast<std::size_t>(fewest), "rank"));
}

void describe_groups(const axes::Groups& groups, const Placement& placement, CaseTraits& traits) {
  const Grouping grouping(groups, placement);
  const auto [fewest, most] = std::ranges::minmax(grouping.sizes);
  facts::group_count.set(traits.resolved, grouping.sizes.size());
  facts::group_ranks.set(
      traits.resolved, fewest == most ? Value(most) : Value(fmt::format("{} to {}", fewest, most)));
  const std::ptrdiff_t untimed = std::ranges::count(grouping.sizes, 1);
  if (untimed > 0) facts::untimed_groups.set(traits.resolved, untimed);
  const std::ptrdiff_t across = std::ranges::count_if(
      grouping.members(), [&](const auto& group) { return spans_hosts(group, placement); });
  facts::across_hosts.set(traits.resolved, across + untimed == std::ssize(grouping.sizes));
  if (across == 0) facts::within_hosts.set(traits.resolved, true);
  traits.row_metrics = [=, &placement, others = traits.row_metrics](const Samples& slowest,
                                                                    const Samples& mean, Row& row) {
    if (others) others(slowest, mean, row);
    name_slowest(groups, placement, row);
  };
}

std::optional<int> standing_out(std::vector<std::pair<Interval, int>> times) {
  std::ranges::partial_sort(times, times.begin() + 2, std::greater{},
                            [](const auto& time) { return time.first.high; });
  return times[0].first.low > 1.1 * times[1].first.high ? std::optional(times[0].second)
                                                        : std::nullopt;
}

}  // namespace wirelap::detail
