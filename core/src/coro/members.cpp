#include <bit>
#include <wirelap/coro/members.hpp>

namespace wirelap::detail {

Members Members::split_from(const Members& parent, std::span<const SplitEntry> entries, int own) {
  Members team;
  std::uint64_t in_use = 0;
  for (int rank = 0; const SplitEntry& entry : entries) {
    in_use |= entry.tag_spaces_in_use;
    if (rank == own) team.own = static_cast<int>(team.ranks.size());
    if (entry.colour == entries[static_cast<std::size_t>(own)].colour)
      team.ranks.push_back(parent.in_job(rank));
    ++rank;
  }
  team.tag_space = std::countr_one(in_use);
  return team;
}

}  // namespace wirelap::detail
