#include "parts/participants.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <wirelap/plan/registry.hpp>
#include <wirelap/suites/facts.hpp>

#include "base/words.hpp"
#include "parts/groups.hpp"

namespace wirelap::detail {
namespace {

/// Returns what `find` does, or nothing if that has no ranks or the row's values are malformed.
std::optional<Participants> if_told(const auto& find) {
  try {
    Participants found = find();
    return found.ranks.empty() ? std::nullopt : std::optional(std::move(found));
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

std::size_t hosts_among(std::span<const int> ranks, const Placement& placement) {
  std::set<int> hosts;
  for (const int rank : ranks) hosts.insert(placement.host_of[static_cast<std::size_t>(rank)]);
  return hosts.size();
}

/// Returns nothing if neither the registry nor the row tells.
std::optional<bool> is_collective_row(const Registry& registry, const Row& row) {
  if (const Test* test = registry.find_test(row.key.test)) {
    const auto entry = std::ranges::find(test->operations, row.key.op, &OperationEntry::name);
    if (entry != test->operations.end() && record_in(*entry) != nullptr)
      return where_shape<Shape::collective>(row.key, *entry);
  }
  if (axes::groups.find(row)) return true;
  if (axes::pairs.find(row) || facts::pairs.is_in(row.resolved)) return false;
  // Two ranks are the same as a pair and as a collective.
  if (facts::algorithm.is_in(row.resolved) || row.key.ranks == 2) return true;
  return std::nullopt;
}

/// Returns the ranks that the row's key counts, or none if the row does not tell them. A front end
/// counts only the ranks that it uses, and need not use the job's first.
std::vector<int> counted_ranks(const Row& row, const Placement& placement) {
  std::vector<int> ranks = first_ranks(placement.ranks());
  if (row.key.ranks == placement.ranks()) return ranks;
  const std::size_t hosts = hosts_among(ranks, placement);
  const bool are_alike = hosts == 1 || hosts == ranks.size();
  if (const std::optional<std::string> listed = facts::idle_ranks.find(row.resolved)) {
    std::set<int> idle;
    for (const std::string& rank : split(*listed, ','))
      idle.insert(static_cast<int>(parse_count(rank, 0, INT32_MAX)));
    std::erase_if(ranks, [&](int rank) { return idle.contains(rank); });
  } else {
    std::set<int> timed;
    for (const RankMetrics& own : row.per_rank) timed.insert(own.rank);
    std::erase_if(ranks, [&](int rank) { return !timed.contains(rank); });
  }
  if (std::ssize(ranks) == row.key.ranks) return ranks;
  // Where all ranks share a host, or none do, any choice of them lies as the true one does.
  return first_ranks(are_alike ? row.key.ranks : 0);
}

/// For a key that a front end's row may have too. Such a row has the key of its program's log,
/// which does not say how the ranks were paired or grouped.
Participants however_arranged(const Row& row, const Placement& placement, Participants by_key) {
  Participants found{counted_ranks(row, placement)};
  const std::size_t hosts = hosts_among(found.ranks, placement);
  if (hosts <= 1 || hosts == found.ranks.size()) {
    found.across_hosts = hosts > 1;
  } else if (const std::optional<bool> across = facts::across_hosts.find(row.resolved)) {
    found.across_hosts = *across;
  } else {
    // A front end's row lists its ranks' times. Google Benchmark's has neither those nor facts.
    const bool is_as_keyed = row.per_rank.empty() && row.key.ranks == placement.ranks();
    return is_as_keyed ? std::move(by_key) : Participants{};
  }
  return found;
}

Participants of_collective(const Row& row, const Placement& placement) {
  const std::optional<axes::Groups> groups = axes::groups.find(row);
  if (!groups) return participants_in({counted_ranks(row, placement)}, placement);
  std::vector<std::vector<int>> members = Grouping(*groups, placement).members();
  Participants found = participants_in(members, placement);
  if (groups->by == axes::Groups::By::div && groups->number > 1 && groups->number < row.key.ranks &&
      row.key.ranks % groups->number == 0) {
    found = however_arranged(row, placement, std::move(found));
  } else if (row.key.ranks != placement.ranks()) {
    return {};
  }
  std::erase_if(members, [](const std::vector<int>& group) { return group.size() < 2; });
  if (members.size() > 1)
    found.smallest_group =
        std::ranges::min(members, {}, [](const auto& own) { return own.size(); });
  return found;
}

Participants of_pairs(const Row& row, const Placement& placement) {
  const bool counts_all = row.key.ranks == placement.ranks();
  if (const std::optional<axes::Pairs> named = axes::pairs.find(row))
    return counts_all ? participants_in(*named, placement) : Participants{};
  Participants by_key = participants_in(default_pairs(placement), placement);
  // The front ends choose pairs only for sends, and count no rank that is left over.
  if (row.key.op != "send" || row.key.ranks % 2 != 0)
    return counts_all ? std::move(by_key) : Participants{};
  const std::optional<std::string> listed = facts::pairs.find(row.resolved);
  if (!listed || listed->ends_with(" more"))
    return however_arranged(row, placement, std::move(by_key));
  Participants paired = participants_in(axes::Pairs::parse(*listed), placement);
  return std::ssize(paired.ranks) == row.key.ranks ? std::move(paired) : Participants{};
}

}  // namespace

// With the ranks sorted by host, two that lie half the job apart share a host only if it holds more
// than half the job.
axes::Pairs default_pairs(const Placement& placement) {
  std::vector<int> order = first_ranks(placement.ranks());
  std::ranges::stable_sort(
      order, {}, [&](int rank) { return placement.host_of[static_cast<std::size_t>(rank)]; });
  const std::size_t count = order.size() / 2;
  const std::size_t apart = placement.hosts.size() > 1 ? order.size() - count : count;
  axes::Pairs pairs;
  for (std::size_t i = 0; i < count; ++i) pairs.list.push_back({order[i], order[i + apart]});
  return pairs;
}

std::vector<int> first_ranks(int count) {
  std::vector<int> ranks(static_cast<std::size_t>(count));
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

bool spans_hosts(std::span<const int> ranks, const Placement& placement) {
  return std::ranges::any_of(ranks,
                             [&](int rank) { return !placement.on_one_host(rank, ranks.front()); });
}

Participants participants_in(const std::vector<std::vector<int>>& groups,
                             const Placement& placement) {
  Participants all{{}, true};
  for (const std::vector<int>& group : groups) {
    if (group.size() < 2) continue;
    all.ranks.insert(all.ranks.end(), group.begin(), group.end());
    all.across_hosts = all.across_hosts && spans_hosts(group, placement);
  }
  std::ranges::sort(all.ranks);
  all.ranks.erase(std::unique(all.ranks.begin(), all.ranks.end()), all.ranks.end());
  return all;
}

Participants participants_in(const axes::Pairs& pairs, const Placement& placement) {
  axes::Pairs::check(pairs, placement.ranks());
  std::vector<std::vector<int>> groups;
  for (const auto [origin, target] : pairs.list) groups.push_back({origin, target});
  return participants_in(groups, placement);
}

decltype(Test::participants) in_whole_job(Participants (*find)(const Row&, const Placement&)) {
  return [find](const Registry& /*registry*/, const Row& row, const Placement& placement) {
    const bool fits = row.key.ranks > 1 && row.key.ranks == placement.ranks();
    return if_told([&] { return fits ? find(row, placement) : Participants{}; });
  };
}

std::optional<Participants> pattern_participants(const Registry& registry, const Row& row,
                                                 const Placement& placement) {
  if (row.key.ranks < 2 || row.key.ranks > placement.ranks()) return std::nullopt;
  return if_told([&] {
    const std::optional<bool> is_collective = is_collective_row(registry, row);
    if (!is_collective) return Participants{};
    return *is_collective ? of_collective(row, placement) : of_pairs(row, placement);
  });
}

}  // namespace wirelap::detail
