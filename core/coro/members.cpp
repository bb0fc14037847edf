#include <algorithm>
#include <bit>
#include <wirelap/coro/members.hpp>

namespace wirelap::detail {

Members Members::split_from(const Members& parent, std::span<const SplitEntry> entries, int own) {
  const auto entry_of = [&](int rank) { return entries[static_cast<std::size_t>(rank)]; };
  Members team;
  std::uint64_t in_use = 0;
  for (int rank = 0; rank < std::ssize(entries); ++rank) {
    in_use |= entry_of(rank).tag_spaces_in_use;
    if (entry_of(rank).colour == entry_of(own).colour) team.ranks.push_back(rank);
  }
  std::ranges::stable_sort(team.ranks, {}, [&](int rank) { return entry_of(rank).key; });
  team.is_reordered = !std::ranges::is_sorted(team.ranks);
  team.own = static_cast<int>(std::ranges::find(team.ranks, own) - team.ranks.begin());
  for (int& rank : team.ranks) rank = parent.in_job(rank);
  team.tag_space = std::countr_one(in_use);
  return team;
}

}  // namespace wirelap::detail
