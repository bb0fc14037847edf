#include <algorithm>
#include <wirelap/coro/members.hpp>

namespace wirelap::detail {

Members Members::split_from(const Members& parent, std::span<const SplitEntry> entries, int own) {
  Members team;
  for (int rank = 0; const SplitEntry& entry : entries) {
    team.tag_space = std::max(team.tag_space, entry.highest_tag_space + 1);
    if (rank == own) team.own = static_cast<int>(team.ranks.size());
    if (entry.colour == entries[static_cast<std::size_t>(own)].colour)
      team.ranks.push_back(parent.in_job(rank));
    ++rank;
  }
  return team;
}

}  // namespace wirelap::detail
